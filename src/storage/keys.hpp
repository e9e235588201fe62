#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "storage/database.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// The numbers are stored.
enum class Role : std::uint8_t { ingest, counts, staff, admin, teacher };
inline constexpr std::array kRoles{Role::ingest, Role::counts, Role::teacher, Role::staff, Role::admin};
inline constexpr std::array<std::string_view, 5> kRoleNames{"ingest", "counts", "staff", "admin", "teacher"};
constexpr std::string_view name_of(Role role) { return kRoleNames.at(static_cast<std::size_t>(role)); }

struct Key {
  std::int64_t id = 0;  ///< Given by the store; later ones have higher ids.
  std::string name;
  Role role = Role::counts;
  std::string site_id;  ///< Empty for every site.
  std::string hash;     ///< The hash of the key's secret.
  Instant created;
  std::optional<Instant> revoked;
};

/// A secret that stands for a key for a while.
struct Ticket {
  enum class Kind : std::uint8_t {
    session,
    invitation,  ///< Good for starting one session, and nothing else.
  };

  std::string hash;
  std::int64_t key = 0;
  Kind kind = Kind::session;
  Instant expires;
};

/// Stores the API keys and their tickets. Safe to use from any thread and process. Each change is durable on
/// return, and every call may throw StoreError.
class KeyStore {
 public:
  static constexpr std::int64_t kMostTicketsOfAKey = 1'000;

  struct Contents {
    std::int64_t version = 0;
    std::vector<Key> keys;  ///< Includes revoked keys. Oldest first.
    std::vector<Ticket> tickets;
  };

  explicit KeyStore(sql::Database& database) : database_(database) {}

  /// Returns a number that differs after every change.
  std::int64_t version() const;
  Contents contents() const;

  /// Both store `audit` in the same transaction. `add` returns false if an unrevoked key has the name, and
  /// `revoke` if none has.
  bool add(const Key& key, const AuditEntry& audit) const;
  bool revoke(const std::string& name, const AuditEntry& audit) const;

  /// Also deletes expired tickets. If the key has kMostTicketsOfAKey, the ones that expire first make room.
  void add_ticket(const Ticket& ticket, Instant now) const;
  void extend_ticket(const std::string& hash, Instant expires) const;
  /// Returns whether this call removed the ticket, which is true for only one of several callers.
  bool remove_ticket(const std::string& hash) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
