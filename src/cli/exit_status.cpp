#include "cli/exit_status.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "formats/ids.hpp"

namespace headcount {

int fail(std::string_view message) {
  fmt::print(stderr, "headcount: {}\n", printable(message));
  return kFailed;
}

int answer(std::string_view text, int status) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return status;
  return fail("cannot write the output: " + std::generic_category().message(errno));
}

}  // namespace headcount
