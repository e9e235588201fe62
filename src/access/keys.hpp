#pragma once

// Changes of keys. Each returns a secret that is stored nowhere, and may throw StoreError.

#include "counting/problem.hpp"
#include "journal/keys.hpp"

namespace headcount {

inline constexpr std::chrono::minutes kInvitationLasts{15};
inline constexpr std::chrono::days kSessionLasts{30};

/// Refuses a name that is in use.
Result<std::string> add_key(KeyStore& store, Key key, Instant now);
Result<void> revoke_key(KeyStore& store, const std::string& name, Instant now);

/// The one with that name that is not revoked.
Result<Key> key_named(KeyStore& store, const std::string& name);

std::string issue_ticket(KeyStore& store, const Key& key, Ticket::Kind kind, Instant now);

}  // namespace headcount
