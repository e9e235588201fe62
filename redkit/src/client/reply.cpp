#include "redkit/reply.hpp"

#include <array>

#include "redkit/codec.hpp"

namespace redkit {

void Reply::check() const {
  switch (kind_) {
    case Kind::server_error:
      throw ServerError(text_);
    case Kind::unavailable:
      throw Unavailable(text_);
    case Kind::outcome_unknown:
      throw OutcomeUnknown(text_);
    case Kind::not_replicated:
      throw NotReplicated(text_);
    default:
      return;
  }
}

void Reply::expect(Kind kind) const {
  if (kind_ == kind) return;
  check();
  constexpr std::array kNames{"nil", "an integer", "a string", "an array"};
  throw BadReply(std::string("the reply is ") + kNames[static_cast<int>(kind_)] + ", not " +
                 kNames[static_cast<int>(kind)]);
}

std::int64_t Reply::integer() const {
  if (kind_ == Kind::string) return Codec<std::int64_t>::decode(text_);
  expect(Kind::integer);
  return integer_;
}

double Reply::real() const {
  return kind_ == Kind::string ? Codec<double>::decode(text_) : static_cast<double>(integer());
}

const std::string& Reply::string() const& {
  expect(Kind::string);
  return text_;
}

std::string Reply::string() && {
  expect(Kind::string);
  return std::move(text_);
}

std::optional<std::string> Reply::optional_string() const {
  return is_nil() ? std::nullopt : std::optional(string());
}

const std::vector<Reply>& Reply::array() const& {
  expect(Kind::array);
  return items_;
}

std::vector<Reply>& Reply::array() & {
  expect(Kind::array);
  return items_;
}

std::vector<Reply> Reply::array() && { return std::move(array()); }

const Reply& Reply::operator[](std::size_t index) const& {
  if (index >= array().size()) throw BadReply("the reply has no item " + std::to_string(index));
  return items_[index];
}

Reply Reply::operator[](std::size_t index) && {
  static_cast<void>((*this)[index]);
  return std::move(items_[index]);
}

}  // namespace redkit
