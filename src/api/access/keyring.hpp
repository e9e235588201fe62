#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <functional>
#include <memory>

#include "base/mutex.hpp"
#include "storage/keys.hpp"

namespace headcount {

/// The access that a secret grants.
struct Credential {
  Key key;
  std::optional<Ticket> ticket;  ///< Unset if the secret is the key's own.

  const std::string& hash() const { return ticket ? ticket->hash : key.hash; }
  bool is(Ticket::Kind kind) const { return ticket && ticket->kind == kind; }
};
using SharedCredential = std::shared_ptr<const Credential>;

/// A server's cache of the keys, so that no request waits for the database. While the database does not
/// answer, the last copy stays in use. Safe to use from any thread.
class Keyring {
 public:
  static constexpr std::chrono::milliseconds kPoll{150};
  /// After this long, every running server has taken in a change.
  static constexpr std::chrono::milliseconds kPropagationDelay = 3 * kPoll;

  /// `changed` is called after each change, and must be quick. Throws StoreError.
  Keyring(const KeyStore& store, std::function<void()> changed);

  const KeyStore& store() const { return store_; }

  /// Whether a key exists or has ever existed. Revoking the last key must not open the server to everyone.
  bool locked() const { return locked_; }
  /// Returns null if the secret with this hash is unknown, revoked or expired.
  SharedCredential find(const std::string& hash, Instant now) const;

  /// Returns null unless a key that is not revoked has this name.
  SharedCredential named(const std::string& name) const;

  /// Loads changed keys. It also runs as a job every kPoll. Throws StoreError.
  void refresh();

 private:
  const KeyStore& store_;
  std::function<void()> changed_;
  Mutex refresh_mutex_;
  std::int64_t version_ ABSL_GUARDED_BY(refresh_mutex_) = -1;
  std::atomic<bool> locked_ = false;
  mutable Mutex mutex_;
  absl::flat_hash_map<std::string, SharedCredential> by_hash_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, SharedCredential> by_name_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace headcount
