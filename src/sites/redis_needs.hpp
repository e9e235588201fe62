#pragma once

// What headcount needs of a Redis and of its ACL user, and how to tell a person what is lacking. Redis's own
// errors seldom do: from within a script they name neither the refused command nor the version.

#include <redkit/client.hpp>
#include <string>
#include <vector>

#include "storage/journal.hpp"

namespace headcount {

/// The rights for one use of Redis. docs/shared.md and docs/sending.md list the same rights.
struct RedisNeeds {
  /// Something that the user must be allowed to do.
  struct Right {
    std::string rule;                  ///< As ACL SETUSER takes it.
    std::vector<std::string> example;  ///< A command that needs the right.
    bool always = true;                ///< False if the work can go on for long without the right.
  };

  /// For live state, locks and rate limits. `prefix` is the start of all their keys and channels.
  static RedisNeeds of_live_store(const std::string& prefix);
  static RedisNeeds of_stream(const std::string& key);
  static RedisNeeds of_list(const std::string& key, bool pushed_right);

  std::vector<Right> keys;
  std::vector<Right> commands;
};

/// What a Redis lacks.
struct RedisShortfall {
  bool too_old = false;
  bool stops_work = false;  ///< A right is missing that is always needed.
  std::string cause;        ///< A clause for people, or empty if nothing is lacking.
};

/// Asks every primary, and changes nothing. Rights are judged only by Redis 7 and later. It waits for Redis,
/// and throws redkit::Error if that cannot be reached or refuses the password.
RedisShortfall shortfall_of(const redkit::Client& client, const RedisNeeds& needs);

/// Returns the error's message, led by what the Redis lacks if that may be the cause. It waits for Redis only
/// if the error is a refusal.
std::string explain(const redkit::Error& error, const redkit::Client& client, const RedisNeeds& needs);

/// A live store's Redis is too old or its user lacks a right, so no repair helps until a person acts.
class RedisUnfit : public StoreError {
 public:
  using StoreError::StoreError;
};

/// Throws a live store's error again, explained, as a RedisUnfit or else as a StoreError.
[[noreturn]] void throw_explained(const redkit::Error& error, const redkit::Client& client);

}  // namespace headcount
