// The input is a layout, then a form feed and the file.

#include "checks.hpp"
#include "targets.hpp"

namespace headcount::fuzz {

void try_layouts(std::string_view input) {
  const Result<files::Layout> layout = files::Layout::of("own", std::string(take_part(input)));
  if (!accepted(layout)) return;
  const std::vector layouts{*layout};
  check_log(input, {}, &layouts);
}

}  // namespace headcount::fuzz
