// A period's unique people are those who were inside at its start, and those with an `in` or a roll call
// since. The second kind only grows, so a distinct counter can follow the journal: each reader adds what has
// come since the last. What could take someone out, such as a late event from before the start, starts a new
// count. Nothing is kept for a site that nobody asks about.

#include <fmt/core.h>
#include <xxhash.h>

#include <redkit/distinct.hpp>

#include "redis/failures.hpp"
#include "redis/live_keys.hpp"
#include "redis/stores.hpp"

namespace headcount::redis {
namespace {

constexpr std::chrono::seconds kLasts = std::chrono::hours{1};
/// An exact count is split by hash into sets of at most about so many ids.
constexpr std::int64_t kLargestSet = 50'000;

/// How far one count has followed the journal.
struct Progress {
  std::string name;
  std::size_t sets = 1;
  Position position = 0;
  Instant until;                ///< Events from here on are not in it.
  Instant first_left = kNever;  ///< The earliest of those, up to `position`.
  std::int64_t count = 0;

  std::string pack() const {
    ByteWriter out;
    out.text(name);
    out.number(sets);
    out.integer(position);
    out.instant(until);
    out.instant(first_left);
    out.integer(count);
    return out.take();
  }

  static Progress unpack(std::string_view bytes) {
    ByteReader in(bytes);
    return {std::string(in.text()), in.number(), in.integer(), in.instant(), in.instant(), in.integer()};
  }
};

/// One reader's work on a count.
class Count {
 public:
  Count(const redkit::Client& client, Past& past)
      : past_(past),
        site_(past.site()),
        period_(past.rulebook().period_at(site_.clock)),
        estimated_(past.rulebook().epoch_at(period_.from).settings->distinct == DistinctMode::hll),
        counter_(client, fmt::format("unique:{}", site_.key),
                 {.kind = estimated_ ? redkit::DistinctOptions::Kind::hyperloglog
                                     : redkit::DistinctOptions::Kind::set,
                  .ttl = kLasts}) {}

  redkit::Key key() const {
    return redkit::Key(
        fmt::format("unique:{}:{}:{}", site_.key, period_.from.time_since_epoch().count(), estimated_));
  }

  /// False if it cannot go on from there.
  bool resume(Progress progress) {
    progress_ = std::move(progress);
    const bool overfull =
        !estimated_ && progress_.count > kLargestSet * static_cast<std::int64_t>(progress_.sets);
    // A smaller count means that Redis has lost some of it.
    if (overfull || total() < progress_.count ||
        past_.journal().changes(site_, progress_.position).recount_from)
      return false;
    const Instant first_left = std::exchange(progress_.first_left, kNever);
    progress_.until = std::max(progress_.until, site_.clock + kMoment);
    bool sound = true;
    past_.journal().read_tail(site_, progress_.position, [&](Position, std::span<const Event> events) {
      for (const Event& event : events) {
        sound &= event.from_sensor() || event.timestamp > period_.from;
        if (sound) add(event);
      }
    });
    if (first_left < progress_.until) {
      add_from(first_left);
    } else {
      progress_.first_left = std::min(progress_.first_left, first_left);
    }
    return sound;
  }

  void clear(Progress progress) {
    progress_ = std::move(progress);
    for (std::size_t set = 0; !progress_.name.empty() && set < progress_.sets; ++set)
      counter_.clear(bucket(set));
  }

  void start_anew() {
    clear(progress_);
    const std::unique_ptr<Replay> opening = past_.replay_until(period_.from + kMoment);
    const std::int64_t expected = std::max(progress_.count, std::ssize(opening->inside()));
    unsent_.clear();
    progress_ = {LiveKeys::new_token(),
                 estimated_ ? 1 : static_cast<std::size_t>(1 + 2 * expected / kLargestSet), 0,
                 site_.clock + kMoment};
    for (const PersonIndex person : opening->inside()) add(opening->person_ids()[person]);
    add_from(period_.from);
  }

  const Progress& finish() {
    send();
    progress_.position = std::max(progress_.position, site_.position);
    return progress_;
  }

 private:
  std::string bucket(std::size_t set) const { return fmt::format("{}:{}", progress_.name, set); }

  std::int64_t total() const {
    std::int64_t sum = 0;
    for (std::size_t set = 0; set < progress_.sets; ++set) sum += counter_.count(bucket(set));
    return sum;
  }

  void add_from(Instant time) {
    past_.journal().scan(site_, {{time, period_.to}, Among::people}, [&](const Event& event) {
      add(event);
      return true;
    });
  }

  void add(const Event& event) {
    if (event.from_sensor() || event.timestamp >= period_.to) return;
    const auto* pass = std::get_if<Pass>(&event.what);
    if (event.timestamp >= progress_.until) {
      progress_.first_left = std::min(progress_.first_left, event.timestamp);
    } else if (!pass) {
      for (const std::string& id : std::get<RollCall>(event.what).present) add(id);
    } else if (pass->direction == Direction::in) {
      add(past_.rulebook().roster().person_of(*pass, event.timestamp));
    }
  }

  void add(const std::string& id) {
    unsent_.insert(id);
    if (std::ssize(unsent_) >= kLargestSet) send();
  }

  void send() {
    std::vector<std::vector<std::string>> sets(progress_.sets);
    // An estimate is never 5% short.
    const std::int64_t least =
        std::max(progress_.count, std::ssize(unsent_) - (estimated_ ? 1 + std::ssize(unsent_) / 20 : 0));
    for (const std::string& id : std::exchange(unsent_, {}))
      sets[XXH3_64bits(id.data(), id.size()) % sets.size()].push_back(id);
    for (std::size_t set = 0; set < sets.size(); ++set) {
      if (!sets[set].empty()) counter_.add(bucket(set), sets[set]);
    }
    progress_.count = total();
    if (progress_.count < least) throw StoreError("Redis lost part of the count while it was made");
  }

  Past& past_;
  const Standpoint& site_;
  Window period_;
  bool estimated_;
  redkit::DistinctCounter counter_;
  Progress progress_;
  absl::flat_hash_set<std::string> unsent_;
};

class RedisUniquePeople final : public UniquePeople {
 public:
  explicit RedisUniquePeople(redkit::Client client) : client_(std::move(client)) {}

  std::int64_t count(Past& past) override {
    return in_redis([&] {
      Count count(client_, past);
      const std::optional<std::string> before = client_.call("GET", count.key()).optional_string();
      const std::optional<Progress> found = before ? std::optional(Progress::unpack(*before)) : std::nullopt;
      // Another reader is further on. This one's answer would be right for neither version.
      if (found && found->position > past.site().position)
        throw StoreError("the count is of a later version");
      const bool resumed = found && count.resume(*found);
      if (!resumed) count.start_anew();
      const Progress& progress = count.finish();
      const std::optional<std::string> now =
          client_.call("SET", count.key(), progress.pack(), "EX", kLasts.count(), "GET").optional_string();
      // Someone has cleared or flushed it meanwhile, and may have taken ids that were counted on.
      const auto name_in = [](const auto& bytes) { return bytes ? Progress::unpack(*bytes).name : ""; };
      if (resumed && name_in(now) != progress.name) {
        client_.call("DEL", count.key());
        throw StoreError("the count was replaced while it was read");
      }
      return progress.count;
    });
  }

  void forget(Past& past) override {
    in_redis([&] {
      Count count(client_, past);
      if (const auto found = client_.call("GETDEL", count.key()).optional_string())
        count.clear(Progress::unpack(*found));
    });
  }

 private:
  redkit::Client client_;
};

}  // namespace

std::unique_ptr<UniquePeople> unique_people_in(const redkit::Client& client) {
  return std::make_unique<RedisUniquePeople>(client);
}

}  // namespace headcount::redis
