#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/numeric/int128.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "counting/bytes.hpp"
#include "counting/distinct.hpp"
#include "counting/settings.hpp"

namespace headcount {

/// The lengths of the visits that an event ended in the window, each to the nearest second. Visits that
/// expired, or in which the person went unseen for too long, are left out, because nobody knows how long they
/// were. A percentile is the shortest length that at least that share of visits do not exceed. The median of
/// an even number of visits is halfway between the middle two.
struct Dwell {
  std::int64_t visits = 0;
  std::int64_t total = 0;
  std::int64_t twice_median = 0;
  std::int64_t p90 = 0;

  bool operator==(const Dwell&) const = default;
};

/// For each length in seconds, in ascending order, the number of visits.
using Lengths = std::vector<std::pair<std::int64_t, std::int64_t>>;
Dwell dwell_of(const Lengths& lengths);

/// What happened in one zone, or at one door, in one window. A door has no unique, peak, area or dwell.
struct Figures {
  std::int64_t entries = 0;
  std::int64_t exits = 0;
  std::int64_t expired = 0;
  std::int64_t unmatched_exits = 0;
  std::int64_t sensor_in = 0;
  std::int64_t sensor_out = 0;
  std::int64_t flagged = 0;  ///< Steps of a total that were too large to believe.
  std::int64_t footfall = 0;
  std::int64_t unique = 0;
  std::int64_t seen = 0;
  std::int64_t peak = 0;
  Instant peak_at;         ///< Means nothing while peak is 0.
  absl::uint128 area = 0;  ///< The count summed over every microsecond.
  Dwell dwell;
  bool estimated = false;  ///< unique and seen come from a HyperLogLog.
  /// Set if the figures join windows whose people were deleted, so unique, seen and percentiles are unknown.
  bool lacks_details = false;
  /// How long the zone was in use. Figures that format 1 stored lack it.
  std::optional<Duration> in_use = Duration::zero();
  /// For how long its use was unknown, and the part of `area` that is of that time.
  Duration unknown_use{};
  absl::uint128 unknown_area = 0;
  /// The two parts of Traffic, summed over every microsecond.
  absl::uint128 usual_traffic = 0, lost_traffic = 0;

  /// The share of the usual traffic that had a working counter.
  double coverage() const {
    return lost_traffic == 0 ? 1 : 1 - static_cast<double>(lost_traffic) / static_cast<double>(usual_traffic);
  }

  /// Adds the figures of another window, except footfall and the figures that need a Detail.
  void add(const Figures& other);

  bool operator==(const Figures&) const = default;
};

void write_figures(ByteWriter& out, const Figures& figures);
Figures read_figures(ByteReader& in);

/// A zone or a door. The default is the site.
struct Subject {
  std::string id;
  bool door = false;

  auto operator<=>(const Subject&) const = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Subject& subject) {
    return Hash::combine(std::move(hash), subject.id, subject.door);
  }
};

/// The figures of one window. A subject that is left out has all its figures at 0.
using Sheet = absl::flat_hash_map<Subject, Figures>;

/// Works out every footfall from the sheet's entries and sensor_in, so that nobody is counted twice.
void fill_footfall(Sheet& sheet, const SiteSettings& settings);

/// Serializes who was there and how long they stayed. Joining the unique, seen and dwell of two windows needs
/// these details.
std::string pack_detail(DistinctMode mode, const EachId& unique, const EachId& seen, const Lengths& lengths);

/// Returns the packed detail with `alias` in place of `id`, or nothing if the detail does not hold `id`.
std::optional<std::string> rename_in_detail(std::string_view packed, std::string_view id,
                                            std::string_view alias);

/// Joins the packed details of one subject's windows.
class Detail {
 public:
  void add(std::string_view packed);
  void fill(Figures& figures) const;

 private:
  Distinct unique_;
  Distinct seen_;
  std::map<std::int64_t, std::int64_t> lengths_;
};

struct Bucket {
  Subject subject;
  Window window;
  Figures figures;

  /// If set, the figures are only of the window's opening hours, which are this long.
  std::optional<Duration> open;
  /// Of the time whose use is known, if that is at least half.
  std::optional<double> utilisation, share_in_use;

  /// Sets the two above.
  void rate_use(std::optional<std::int64_t> capacity);
  Duration length() const { return open.value_or(window.length()); }
  /// The time-weighted mean of the count.
  double average() const { return static_cast<double>(figures.area) / static_cast<double>(length().count()); }
  Instant peak_at() const { return figures.peak > 0 ? figures.peak_at : window.from; }

  bool operator==(const Bucket&) const = default;
};

}  // namespace headcount
