#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "redkit/codec.hpp"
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

  /// Converts it to `T`, and throws BadReply if it does not fit.
  ///
  /// | T                                        | from                                                    |
  /// | ---------------------------------------- | ------------------------------------------------------- |
  /// | void                                     | any value                                               |
  /// | bool                                     | 0 or 1; or OK or nil, as SET with NX answers            |
  /// | a number, std::string, a type with Codec | a string or an integer                                  |
  /// | std::optional                            | nil, or the value                                       |
  /// | std::pair, std::tuple, std::array        | an array of that length                                 |
  /// | a sequence or a set                      | an array                                                |
  /// | a map, or a sequence of std::pair        | an array of pairs, or one in which two kinds take turns |
  template <class T>
  T as() &&;
  template <class T>
  T as() const& {
    return Reply(*this).as<T>();
  }

 private:
  void expect(Kind kind) const;

  Kind kind_ = Kind::nil;
  std::int64_t integer_ = 0;
  std::string text_;
  std::vector<Reply> items_;
};

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class Tuple, std::size_t... Index>
Tuple tuple_of(std::vector<Reply>& items, std::index_sequence<Index...>) {
  if (items.size() != sizeof...(Index))
    throw BadReply("the reply has " + std::to_string(items.size()) + " items, not " +
                   std::to_string(sizeof...(Index)));
  return Tuple{
      std::move(items[Index]).template as<std::remove_const_t<std::tuple_element_t<Index, Tuple>>>()...};
}

template <class Container>
Container container_of(std::vector<Reply>& items) {
  using Item = typename Container::value_type;
  Container container;
  if constexpr (kIs<Item, std::pair>) {
    if (!items.empty() && items.front().kind() != Reply::Kind::array) {
      if (items.size() % 2 != 0)
        throw BadReply("the reply has an odd number of items, so they are not pairs");
      for (std::size_t index = 0; index < items.size(); index += 2) {
        container.insert(container.end(),
                         Item(std::move(items[index]).as<std::remove_const_t<typename Item::first_type>>(),
                              std::move(items[index + 1]).as<typename Item::second_type>()));
      }
      return container;
    }
  }
  for (Reply& item : items) container.insert(container.end(), std::move(item).as<Item>());
  return container;
}

}  // namespace detail

template <class T>
T Reply::as() && {
  check();
  if constexpr (std::is_void_v<T>) {
    return;
  } else if constexpr (std::is_same_v<T, Reply>) {
    return std::move(*this);
  } else if constexpr (detail::kIs<T, std::optional>) {
    return is_nil() ? T() : T(std::move(*this).template as<typename T::value_type>());
  } else if constexpr (requires { sizeof(Codec<T>); }) {
    if constexpr (std::is_same_v<T, bool>) {
      if (is_nil() || text_ == "OK") return !is_nil();
    }
    std::string text = kind_ == Kind::integer ? std::to_string(integer_) : std::move(*this).string();
    if constexpr (std::is_same_v<T, std::string>) {
      return text;
    } else {
      return Codec<T>::decode(text);
    }
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return detail::tuple_of<T>(array(), std::make_index_sequence<std::tuple_size_v<T>>());
  } else {
    static_assert(
        !std::is_same_v<T, std::string_view> && requires { typename T::value_type; },
        "specialise redkit::Codec to read this type from a reply");
    return detail::container_of<T>(array());
  }
}

}  // namespace redkit
