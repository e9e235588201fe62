#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "history/past.hpp"
#include "sites/stores.hpp"

namespace headcount {

inline constexpr std::string_view kDefaultSite = "default";

/// A site in a running server. Only the writer changes it; any thread may read it.
class Site {
 public:
  struct State {
    Standpoint head;  ///< The newest acknowledged record.
    std::shared_ptr<LiveState> live;
    bool behind = false;  ///< `live` could not be brought up to the head.
    bool deleted = false;
  };
  using SharedState = std::shared_ptr<const State>;

  explicit Site(State state);

  SiteKey key() const { return key_; }
  const std::string& id() const { return id_; }
  /// The site's clock when this process loaded or made it.
  Instant opening_clock() const { return opening_clock_; }
  SharedState state() const;

  /// The head, with its clock moved on to `now`.
  Standpoint standpoint(Instant now) const;
  Past past(const Stores& stores) const;
  Occupancy occupancy(std::string_view zone_id, Instant now) const;

  void publish(State state);

  /// Calls `wake` once, from any thread, as soon as the state is no longer `seen`. It must not block.
  /// `owner` has at most one such call waiting, and withdraws it with stop_waiting.
  void wait_for_change(const void* owner, const SharedState& seen, std::function<void()> wake);
  void stop_waiting(const void* owner);

 private:
  const SiteKey key_;
  const std::string id_;
  const Instant opening_clock_;
  mutable std::mutex mutex_;
  SharedState state_;
  absl::flat_hash_map<const void*, std::function<void()>> waiting_;
};

/// A server's sites, by id. Safe to use from any thread.
class Sites {
 public:
  /// Null if there is none.
  std::shared_ptr<Site> find(std::string_view id) const;
  /// By id.
  std::vector<std::shared_ptr<Site>> all() const;

  void add(std::shared_ptr<Site> site);
  void remove(const std::string& id);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Site>, std::less<>> sites_;
};

}  // namespace headcount
