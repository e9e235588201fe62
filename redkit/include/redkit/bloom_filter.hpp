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
/// A filter answers `not_ready` until it has been built, and again if its key is lost.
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

  /// Call it after the id is in what `source` reads, so that a rebuild either reads it or is told.
  void add(std::string_view id) const;
  void add_all(std::span<const std::string> ids) const;

  Answer check(std::string_view id) const;
  std::vector<Answer> check_all(std::span<const std::string> ids) const;

  /// Nothing while it is not ready.
  std::optional<Fill> fill() const;
  /// Makes it not ready, and ends any rebuild.
  void clear() const;

 private:
  Client client_;
  std::string key_, next_key_;
  std::int64_t bits_;
  int hashes_;
};

}  // namespace redkit
