#include "transport/reaction.hpp"

#include <charconv>

#include "base/keys.hpp"

namespace redkit {
namespace {

/// From "3999 10.0.0.1:6381". An IPv6 host comes without brackets.
Reaction redirection(Reaction::Kind kind, std::string_view text) {
  const std::size_t space = text.find(' ');
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || space > colon) return {};
  Reaction reaction{kind, kSlots, {std::string(text.substr(space + 1, colon - space - 1))}};
  const std::string_view slot = text.substr(0, space);
  const std::string_view port = text.substr(colon + 1);
  std::from_chars(slot.data(), slot.data() + slot.size(), reaction.slot);
  std::from_chars(port.data(), port.data() + port.size(), reaction.target.port);
  return reaction.slot < kSlots && reaction.target.port != 0 ? reaction : Reaction{};
}

}  // namespace

Reaction reaction_to(std::string_view error, bool from_script) {
  const std::string_view code = error.substr(0, error.find(' '));
  const std::string_view rest = error.substr(std::min(error.size(), code.size() + 1));
  if (code == "MOVED") return redirection(Reaction::Kind::moved, rest);
  if (code == "ASK") return redirection(Reaction::Kind::ask, rest);
  if (code == "NOSCRIPT") return {Reaction::Kind::send_source};
  if (code == "READONLY" || code == "UNBLOCKED") return {Reaction::Kind::find_primary};
  for (const std::string_view passing : {"TRYAGAIN", "CLUSTERDOWN", "LOADING", "MASTERDOWN"}) {
    if (code == passing) return {Reaction::Kind::back_off};
  }
  // An ordinary word, which a script may well choose for an error of its own.
  if (code == "BUSY" && (!from_script || rest.find(" is busy running ") != std::string_view::npos))
    return {Reaction::Kind::back_off};
  // A transaction that EXEC itself was refused for gives the cause after a colon.
  if (const std::size_t colon = rest.find(": "); code == "EXECABORT" && colon != std::string_view::npos)
    return reaction_to(rest.substr(colon + 2));
  return {};
}

}  // namespace redkit
