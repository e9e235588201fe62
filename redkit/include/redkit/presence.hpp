#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "redkit/client.hpp"

namespace redkit {

struct PresenceOptions {
  /// A member is gone so long after its last `enter` or `heartbeat`.
  Duration ttl = std::chrono::seconds{60};
  /// The most members at one time.
  std::optional<std::int64_t> limit;
};

/// Who is here now. The count is derived from the members' deadlines, so it cannot drift. It is
/// thread-safe, and every call is safe to repeat.
class Presence {
 public:
  struct Entry {
    bool admitted = false;   ///< False if the limit is reached.
    bool is_new = false;     ///< False for a member that was here already, also by a resent call.
    std::int64_t count = 0;  ///< After the call.
  };
  struct Member {
    std::string id;
    Time expires_at;
  };

  Presence(Client client, std::string_view name, PresenceOptions options = {});

  Entry enter(std::string_view id) const { return async_enter(id).get(); }
  Task<Entry> async_enter(std::string_view id) const;
  /// False if the member has left or expired. It must then enter again.
  bool heartbeat(std::string_view id) const { return async_heartbeat(id).get(); }
  Task<bool> async_heartbeat(std::string_view id) const;
  void leave(std::string_view id) const { async_leave(id).get(); }
  Task<> async_leave(std::string_view id) const;

  bool contains(std::string_view id) const { return async_contains(id).get(); }
  Task<bool> async_contains(std::string_view id) const;
  std::int64_t count() const { return async_count().get(); }
  Task<std::int64_t> async_count() const;
  /// In order of id, read a part at a time. Whoever is here throughout the call is listed.
  std::vector<Member> members() const { return async_members().get(); }
  Task<std::vector<Member>> async_members() const;

 private:
  Client client_;
  std::string key_;
  PresenceOptions options_;
};

}  // namespace redkit
