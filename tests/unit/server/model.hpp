#pragma once

// The rules of docs/counting.md, written the slowest and plainest way: sort, then fold. It shares no logic
// with the product, only the types of its input and output. Its sites are in UTC.
//
// Estimates are the exception. They come from the product's own rules, run once over the sorted events. So
// the model shows that order, restarts, slices and modes do not change them, and estimates_test.cpp that they
// are good.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "counting/figures.hpp"
#include "counting/hindsight.hpp"
#include "counting/occupancy.hpp"
#include "counting/roster.hpp"
#include "counting/sensor.hpp"

namespace headcount {

struct ModelSite {
  std::map<Instant, SiteSettings> settings;  ///< By the time from which they apply.
  std::vector<Member> roster;
  std::vector<Event> events;  ///< No duplicates.

  const SiteSettings& settings_at(Instant time) const;
  bool starts_period(Instant time) const;
  Instant period_start(Instant time) const;
  Instant period_end(Instant time) const;
};

class Model {
 public:
  /// Takes in every event, but only the deadlines and resets up to `clock`.
  Model(const ModelSite& site, Instant clock);

  /// After everything at or before `time`. Zones with nobody are left out, and the site is "".
  std::map<std::string, std::int64_t> counts_at(Instant time) const { return moment_at(time).counts; }
  std::vector<Presence> people_at(Instant time, const std::string& zone) const;

  Figures figures(const std::string& zone, Window window) const;

 private:
  struct Stay {
    std::string zone;
    Instant time, deadline;
    std::size_t order;
  };
  using Chains = std::map<std::string, std::vector<Stay>>;

  struct Moment {
    std::map<std::string, std::int64_t> counts;
    std::map<std::string, Chains> people;
    std::map<std::string, Traffic> traffic;
    std::map<std::string, Estimate> estimates;
  };

  struct Fact {
    enum class Kind : std::uint8_t { entry, exit, expiry, unmatched, seen, crossed_in, crossed_out, flagged };
    Kind kind;
    Instant time;
    std::string zone;
    std::string person;
    std::int64_t amount = 0;  ///< For an exit, the visit's length in microseconds.
    bool unseen = false;
  };

  struct Total {
    std::int64_t last;
    std::optional<std::pair<std::int64_t, Instant>> fall;
  };

  std::vector<std::string> path_up(const std::string& zone, Instant time) const;
  bool within(const std::string& zone, const std::string& outer, Instant time) const;
  std::set<std::string> zones_of(const Chains& chains, Instant time) const;
  template <class T>
  T inherited(const std::string& zone, Instant time, std::optional<T> ZoneSettings::* own,
              T SiteSettings::* site) const;
  Duration ttl(const std::string& zone, Instant time) const;
  Instant deadline_of(const Event& event) const;
  std::string person_of(const Event& event) const;

  void run_instant(Instant time, bool due);
  void apply_people(const Event& event, std::size_t order);
  bool end_stays(const std::string& person, const std::function<bool(const std::string&, const Stay&)>& over);
  void note_changes(const std::string& person, Instant time, std::optional<Fact::Kind> leaving);
  void check_unseen(const std::string& person, Instant time);
  void prepare_estimates();
  void apply_sensors(const std::string& zone, const std::vector<Event>& events);
  std::int64_t step(const Event& event, bool inwards, std::int64_t reading);
  std::int64_t count_of(const std::string& zone, Instant time, Moment& moment) const;
  const Moment& moment_at(Instant time) const;
  std::int64_t sum(Fact::Kind kind, const std::string& zone, Window window) const;
  std::int64_t footfall(const std::string& zone, Window window) const;

  const ModelSite& site_;
  Instant clock_;
  std::optional<Zones> product_zones_;
  std::map<std::string, Sensor> estimated_;  ///< The zones that are estimated at any time.
  SharedHindsight hindsight_;
  std::map<std::string, Instant> last_seen_;
  std::set<std::pair<std::string, std::string>> unseen_;  ///< People, with the zones of their visits.
  std::set<std::string> zones_;
  std::set<Instant> instants_;
  std::map<std::string, Chains> people_;
  std::map<std::string, std::map<std::string, Instant>> inside_since_;  ///< By person, then zone.
  std::map<std::string, std::vector<std::string>> ended_now_;
  std::map<std::string, std::int64_t> sensor_;
  std::map<std::string, Instant> silent_at_;
  std::map<std::tuple<std::string, std::string, bool>, Total> totals_;
  std::map<Instant, Moment> moments_;
  std::vector<Fact> facts_;
};

}  // namespace headcount
