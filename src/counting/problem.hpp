#pragma once

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace headcount {

/// Why an input was refused.
struct Problem {
  std::string code;     ///< A fixed word for programs, such as "unknown_field".
  std::string message;  ///< A sentence for people. It names the cause and, where there is one, the cure.

  bool operator==(const Problem&) const = default;
};

template <class T>
using Result = tl::expected<T, Problem>;

inline tl::unexpected<Problem> refuse(Problem problem) { return tl::unexpected(std::move(problem)); }

inline tl::unexpected<Problem> refuse(std::string code, std::string message) {
  return refuse(Problem{std::move(code), std::move(message)});
}

}  // namespace headcount
