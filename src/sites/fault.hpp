#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "sites/stores.hpp"

namespace headcount {

/// Why a shared live state does not show the journal's head.
struct Fault {
  enum class Kind : std::uint8_t {
    unreachable,          ///< Its server does not answer, or refuses.
    lost,                 ///< It needs a new generation.
    rolled_back,          ///< It lacks records that it had.
    behind,               ///< It never got some records.
    journal_rolled_back,  ///< It is the journal that lacks them.
  };

  /// For what a LiveState threw.
  static Fault of(const std::exception& error);

  Kind kind;
  std::string cause;
};

/// Whether the alert is one that raise_alert raises.
bool is_about_a_fault(const Alert& alert);

/// Stores and logs the fault's alert, unless one like it is open. A failure is only logged.
void raise_alert(const Stores& stores, const Standpoint& site, const Fault& fault);

}  // namespace headcount
