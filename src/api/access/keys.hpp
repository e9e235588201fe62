#pragma once

// Functions that change keys. A returned secret is stored nowhere. Each function may throw StoreError.

#include "counting/problem.hpp"
#include "formats/json.hpp"
#include "storage/keys.hpp"

namespace headcount {

inline constexpr std::chrono::minutes kInvitationLasts{15};
inline constexpr std::chrono::days kSessionLasts{30};

/// Refuses a name that is in use.
Result<std::string> add_key(const KeyStore& store, Key key, Instant now, const std::string& actor = "");
Result<void> revoke_key(const KeyStore& store, const std::string& name, Instant now,
                        const std::string& actor = "");

/// Returns the unrevoked key with this name.
Result<Key> key_named(const KeyStore& store, const std::string& name);

std::string issue_ticket(const KeyStore& store, const Key& key, Ticket::Kind kind, Instant now);
/// Returns a link that signs one browser in. `url` is the dashboard's address.
std::string sign_in_link(const KeyStore& store, const Key& key, std::string url, Instant now);

/// {name, role, site_id, created_at, revoked_at}
json::object to_json(const Key& key);

}  // namespace headcount
