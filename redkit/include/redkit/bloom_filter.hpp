#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "redkit/client.hpp"

namespace redkit {

/// These size the filter when this object builds it. Everything else uses the size that is stored.
struct BloomOptions {
  std::int64_t capacity = 1'000'000;
  /// The share of absent ids that get `maybe`, at capacity.
  double error_rate = 0.01;
};

/// Tells ids that were never added from those that may have been. It is thread-safe, and every call is
/// safe to repeat.
///
/// A filter answers `not_ready` until it has been built. It does so again if its key is lost, or is no longer
/// in the run of the server that built it, as after a restart or a failover, since adds may then be missing.
class BloomFilter {
 public:
  enum class Answer : std::uint8_t { absent, maybe, not_ready };
  struct Fill {
    std::int64_t bits = 0;
    int hashes = 0;
    double ratio = 0;       ///< Of bits that are set; about a half at capacity.
    double error_rate = 0;  ///< At this fill.
  };
  using Add = std::function<void(std::string_view id)>;

  BloomFilter(Client client, std::string_view name, BloomOptions options = {});

  /// The same filter, with another timeout for each call.
  BloomFilter with_timeout(Duration timeout) const;

  /// Builds the filter anew from every id that `source` passes to its argument, while the old one goes
  /// on answering. False if a later rebuild took over, or Redis lost some of this one.
  bool rebuild(const std::function<void(const Add&)>& source) const;
  /// `next` gives some more ids each time, and none at the end.
  Task<bool> async_rebuild(std::function<Task<std::vector<std::string>>()> next) const;

  /// Call it after the id is in what `source` reads, so that a rebuild either reads it or is told.
  void add(std::string_view id) const { async_add(id).get(); }
  Task<> async_add(std::string_view id) const;
  void add_all(std::span<const std::string> ids) const { async_add_all(ids).get(); }
  Task<> async_add_all(std::span<const std::string> ids) const;

  Answer check(std::string_view id) const { return async_check(id).get(); }
  Task<Answer> async_check(std::string_view id) const;
  std::vector<Answer> check_all(std::span<const std::string> ids) const { return async_check_all(ids).get(); }
  Task<std::vector<Answer>> async_check_all(std::span<const std::string> ids) const;

  /// Nothing while it is not ready.
  std::optional<Fill> fill() const { return async_fill().get(); }
  Task<std::optional<Fill>> async_fill() const;
  /// Makes it not ready, and ends any rebuild.
  void clear() const { async_clear().get(); }
  Task<> async_clear() const;

 private:
  class Rebuild;

  Task<> add_hashes(std::string hashes) const;
  Task<std::vector<Answer>> check_hashes(std::string hashes) const;

  Client client_;
  std::string key_, next_key_;
  std::int64_t bits_;
  int hashes_;
};

}  // namespace redkit
