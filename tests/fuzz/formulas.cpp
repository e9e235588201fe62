// The input is an xls workbook. FreeXL is not called, since it runs in a process of its own.

#include "checks.hpp"
#include "formats/files/xls_formulas.hpp"
#include "targets.hpp"

namespace headcount::fuzz {

void try_formulas(std::string_view input) {
  std::string file(input);
  files::replace_xls_formulas(file);
  require(file.size() == input.size(), "the formulas are replaced in place");
}

}  // namespace headcount::fuzz
