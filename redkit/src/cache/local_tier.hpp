#pragma once

// The values that a cache keeps in this process.
//
// A value is *fresh* while the server would have told of a change to it. After that it may stay as a
// *stale* one, for when Redis is down. The server's message can overtake the reply that carries a value, as
// they come by different connections. So a reader opens a Read first, and whatever happens to the key from
// then on counts against the value that it brings.

#include <list>
#include <mutex>
#include <optional>

#include "cache/by_key.hpp"
#include "redkit/cache_options.hpp"

namespace redkit {

/// Thread-safe. It owns no Client, so the event loop may hold it.
class LocalTier {
 public:
  class Read {
   public:
    Read(LocalTier& tier, std::string_view key);
    Read(const Read&) = delete;
    Read& operator=(const Read&) = delete;
    ~Read();

    /// The value was current when this was opened. It is fresh for `fresh_for` from then, unless something
    /// has happened since.
    void keep(const CachedValue& value, std::size_t bytes, Duration fresh_for) const;

   private:
    LocalTier& tier_;
    std::string_view key_;
    Moment opened_at_;
    std::uint64_t changes_ = 0;  ///< The tier's count at that time.
  };

  explicit LocalTier(const CacheOptions& options);

  std::optional<CachedValue> fresh(std::string_view key, Moment time);
  std::optional<CachedValue> stale(std::string_view key);
  std::pair<std::size_t, std::size_t> entries_and_bytes() const;

  /// The server says that a key was written, perhaps only by our own load.
  void doubt(std::string_view key);
  void doubt_all();
  /// This process has invalidated it, so it is not even stale.
  void forget(std::string_view key);
  void forget_all();
  void set_listening(bool listening);

 private:
  struct Entry {
    std::string key;
    CachedValue value;
    std::size_t bytes;
    Moment current_until;
    bool fresh;
  };
  /// The count of changes at the last of each kind.
  struct Marks {
    std::uint64_t doubted = 0, forgotten = 0;
  };
  struct Pending : Marks {
    int readers = 0;
  };
  using Entries = std::list<Entry>;

  void demote(Entries::iterator entry);
  void erase(Entries::iterator entry);

  const std::size_t most_entries_, most_bytes_;
  const Duration stale_for_;
  const bool in_use_;

  mutable std::mutex mutex_;
  Entries entries_;  ///< Last used first.
  std::unordered_map<std::string_view, Entries::iterator> index_;
  std::size_t bytes_ = 0;
  ByKey<Pending> pending_;
  std::uint64_t changes_ = 0;
  Marks all_;
  bool listening_ = false;
};

}  // namespace redkit
