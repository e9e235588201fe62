#pragma once

#include <cstdint>
#include <string_view>

#include "redkit/command.hpp"

namespace redkit {

/// What to do about an error from Redis. With every kind but `deliver`, the command did not run.
struct Reaction {
  enum class Kind : std::uint8_t {
    deliver,
    moved,        ///< The slot has a new owner.
    ask,          ///< This once, ask the server that the slot is moving to.
    send_source,  ///< The server lacks the script.
    back_off,
    find_primary  ///< The server is not the primary any more.
  };

  Kind kind = Kind::deliver;
  std::uint16_t slot = 0;
  Address target;  ///< Its host is empty if it is that of the server that answered.
};

/// Goes by the first word, since servers word the rest differently.
Reaction reaction_to(std::string_view error, bool from_script = false);

}  // namespace redkit
