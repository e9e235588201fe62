#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "redkit/errors.hpp"

namespace redkit {

/// What came of one command: a value, or a failure.
///
/// Asking a failure for its value throws the exception that it stands for. Asking for a value of
/// another kind throws BadReply.
class Reply {
 public:
  enum class Kind : std::uint8_t {
    nil,
    integer,
    string,
    array,
    server_error,
    unavailable,
    outcome_unknown,
    not_replicated
  };

  Reply() = default;
  explicit Reply(std::int64_t integer) : kind_(Kind::integer), integer_(integer) {}
  explicit Reply(std::vector<Reply> items) : kind_(Kind::array), items_(std::move(items)) {}
  /// A string, or a failure with its message.
  Reply(Kind kind, std::string text) : kind_(kind), text_(std::move(text)) {}

  Kind kind() const { return kind_; }
  bool is_nil() const { return kind_ == Kind::nil; }
  bool failed() const { return kind_ >= Kind::server_error; }
  /// Empty unless it failed.
  std::string_view failure() const { return failed() ? text_ : std::string_view{}; }
  /// Throws if it failed.
  void check() const;

  /// These two also read a string that spells a number.
  std::int64_t integer() const;
  double real() const;

  const std::string& string() const&;
  std::string string() &&;
  /// Nothing for nil.
  std::optional<std::string> optional_string() const;

  const std::vector<Reply>& array() const&;
  std::vector<Reply>& array() &;
  std::vector<Reply> array() &&;
  const Reply& operator[](std::size_t index) const&;
  Reply operator[](std::size_t index) &&;

 private:
  void expect(Kind kind) const;

  Kind kind_ = Kind::nil;
  std::int64_t integer_ = 0;
  std::string text_;
  std::vector<Reply> items_;
};

}  // namespace redkit
