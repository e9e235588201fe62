#include "cluster/redis_state.hpp"

#include <fmt/format.h>

#include "base/metrics.hpp"
#include "base/thread.hpp"
#include "cluster/draft.hpp"
#include "cluster/stored_people.hpp"
#include "live/checkpoint.hpp"
#include "sites/fault.hpp"
#include "sites/redis_needs.hpp"

namespace headcount::redis {
namespace {

/// Steps give way to a new summary when they outweigh the last one, and this.
constexpr std::size_t kFewStepBytes = std::size_t{32} << 10;
/// For a change at whatever position the state is.
constexpr Position kAnywhere = -1;
/// A site that has had no large commit for so long leaves its cache's memory to the others.
constexpr std::chrono::seconds kCacheLasts{30};

/// Lays a checkpoint's people out in buckets, and fills in the rest of the table.
std::vector<NewBucket> buckets_of(const Checkpoint& checkpoint, PeopleTable& table) {
  checkpoint.each_person([&](const PackedPerson&) { ++table.people; });
  table.grow_for(table.people);
  std::vector<NewBucket> buckets(table.buckets);
  checkpoint.each_person([&](const PackedPerson& person) {
    const BucketIndex index = table.bucket_of(person.id);
    buckets[index].add(person.id, person.moves, person.due);
    table.page_due[page_of(index)] = std::min(table.page_due[page_of(index)], person.due);
  });
  return buckets;
}

}  // namespace

/// While it lasts, no other thread of this process changes the state. It may pass from thread to thread.
class RedisState::Exclusive {
 public:
  explicit Exclusive(RedisState& state) : state_(state) {
    MutexLock lock(state_.mutex_);
    while (state_.exclusive_) lock.wait(state_.released_);
    state_.exclusive_ = true;
  }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive() {
    const MutexLock lock(state_.mutex_);
    state_.exclusive_ = false;
    state_.released_.notify_all();
  }

 private:
  RedisState& state_;
};

/// One update: it reads, computes and stores, and starts again if another node came between.
class RedisState::Change {
 public:
  Change(RedisState& state, Advance advance, std::span<const Event> events, Work work)
      : live_(state),
        exclusive_(std::in_place, state),
        advance_(advance),
        events_(events),
        work_(std::move(work)) {}

  std::optional<bool> step() {
    live_.guarded([&] {
      try {
        reply_.valid() ? finish() : draft_ ? compute() : request();
      } catch (const PageMissing& error) {
        if (live_.keys_.read_token() == before_.token) live_.lose(error.what());
        draft_.reset();
      }
    });
    if (applied_) exclusive_.reset();
    return applied_;
  }

 private:
  bool fits() const { return advance_.from == kAnywhere || advance_.from == live_.position(); }

  void request() {
    constexpr int kTries = 8;
    if (++tries_ > kTries) throw StoreError("other nodes keep changing the live state");
    if (!fits() || live_.version().token.empty()) live_.refresh_now();
    if (!fits()) {
      applied_ = false;
      return;
    }
    if (take_summary_out())
      draft_.emplace(live_.keys_, cache_.get(), table_, rulebook_, events_,
                     std::max(advance_.clock, summary_->clock()));
  }

  /// Until the summary is put back, the state has no version. So after a failure it is fetched again.
  bool take_summary_out() {
    const MutexLock lock(live_.mutex_);
    summary_ = std::move(live_.summary_);
    cache_ = std::move(live_.cache_);
    before_ = live_.version_;
    table_ = live_.table_;
    rulebook_ = live_.rulebook_;
    live_.set_version({});
    return summary_ != nullptr;
  }

  void put_summary_back(Version version, const PeopleTable& table) {
    const MutexLock lock(live_.mutex_);
    // Else the rulebook has changed meanwhile, to one that counts otherwise.
    const bool usable = live_.version_.number == before_.number + 1;
    live_.arrive(std::move(summary_), usable ? std::move(version) : Version{}, table);
    if (usable) live_.cache_ = std::move(cache_);
    if (large_) live_.last_large_commit_ = Steady::now();
    applied_ = true;
  }

  void compute() {
    if (&summary_->zones().rulebook() != rulebook_.get()) summary_->use(rulebook_);
    // While Redis looks the people up.
    const LogChecksum added = checksum_of(events_);
    draft_->receive();
    draft_->lend_to(summary_->people());
    const std::optional<std::string> step = work_(*summary_);
    if (!step) {
      summary_->people().clear();
      return put_summary_back(before_, table_);
    }
    draft_->take_back(summary_->people());
    change_ = {LiveKeys::new_token(), draft_->table()};
    if (advance_.to != kAnywhere) change_.table.position = advance_.to;
    change_.table.checksum += added;
    const bool anew = step->empty() || before_.step_bytes > std::max(kFewStepBytes, before_.summary_bytes);
    (anew ? change_.summary : change_.step) = anew ? with_checksum(summary_->summary()) : *step;
    sent_at_ = Steady::now();
    reply_ = live_.keys_.commit(before_.token, change_, draft_->buckets(), table_.pages());
    // If Redis does not store them, the cache is not put back.
    large_ = draft_->buckets().are_many();
    if (large_ && !cache_) cache_ = std::make_unique<BucketCache>();
    if (cache_) cache_->put(draft_->buckets());
    summary_->people().clear();
    draft_.reset();
  }

  void finish() {
    const auto stored = static_cast<LiveKeys::Stored>(reply_.get().integer());
    metrics::observe(metrics::Timed::commit_script, sent_at_);
    if (stored == LiveKeys::Stored::missing_key) live_.lose("Redis lacks some of its keys");
    if (stored == LiveKeys::Stored::too_late) return;
    put_summary_back(change_.step.empty()
                         ? Version{change_.token, 0, 0, change_.summary.size()}
                         : Version{change_.token, before_.place + 1, before_.step_bytes + change_.step.size(),
                                   before_.summary_bytes},
                     change_.table);
  }

  RedisState& live_;
  std::optional<Exclusive> exclusive_;
  const Advance advance_;
  const std::span<const Event> events_;
  const Work work_;
  int tries_ = 0;
  std::optional<bool> applied_;

  // Of the present try.
  std::unique_ptr<SiteState> summary_;
  std::unique_ptr<BucketCache> cache_;
  bool large_ = false;
  Version before_;
  PeopleTable table_;
  SharedRulebook rulebook_;
  std::optional<Draft> draft_;
  LiveKeys::Change change_;
  Steady::time_point sent_at_;
  std::future<redkit::Reply> reply_;
};

RedisState::RedisState(redkit::Client client, const SiteHead& site)
    : LiveState(site.rulebook),
      keys_(std::move(client), site.key),
      rulebook_(site.rulebook),
      rules_(site.rules) {
  SiteState blank(site.rulebook, Snapshot{}, site.clock);
  show(blank, 0);
}

LiveState::Update RedisState::start_update(Advance advance, std::span<const Event> events,
                                           const Backlog& backlog) {
  const auto take_step = [advance, events, &backlog](SiteState& state) {
    return state.step(advance.clock, events,
                      [&](Window window, const std::string& person_id, const auto& visit) {
                        try {
                          if (backlog) backlog(window, person_id, visit);
                        } catch (const DamagedData& error) {
                          // Damage to the journal must not be taken for damage to Redis.
                          throw StoreError(error.what());
                        }
                      });
  };
  return [update = std::make_shared<Change>(*this, advance, events, take_step)] { return update->step(); };
}

bool RedisState::change(Advance advance, Work work) {
  for (Change update(*this, advance, {}, std::move(work));;) {
    if (const std::optional<bool> applied = update.step()) return *applied;
  }
}

bool RedisState::changes_by(Instant now) {
  if (quiet_until() > now) return false;
  bool changes = false;
  // If nothing runs out, the people who were due get their next time.
  change({kAnywhere, kAnywhere, now}, [&](SiteState& state) {
    changes = state.changes_by(now);
    return changes ? std::nullopt : std::optional(state.step(now, {}, nullptr));
  });
  return changes;
}

LiveState::Sensors RedisState::sensors() {
  Sensors sensors;
  change({kAnywhere, kAnywhere, kMinTime}, [&](SiteState& state) {
    sensors = {position(), state.sensors()};
    return std::nullopt;
  });
  return sensors;
}

void RedisState::set_sensors(const Sensors& sensors) {
  const auto set = [&](SiteState& state) {
    state.set_sensors(sensors.bytes);
    return std::string();
  };
  if (!change({sensors.position, sensors.position, kMinTime}, set))
    throw StoreError("the live state has moved on since its sensors were recounted");
}

std::future<void> RedisState::refresh(bool thorough) {
  MutexLock at_start(mutex_);
  if (exclusive_) return std::async(std::launch::deferred, [] {});
  if (Steady::now() > last_large_commit_ + kCacheLasts) cache_.reset();
  const Version asked_at = version_;
  const PageIndex pages = thorough ? table_.pages() : 0;
  at_start.unlock();
  std::future<redkit::Reply> answer = keys_.read_summary(asked_at.token, asked_at.place, pages);
  return std::async(std::launch::deferred, [this, self = shared_from_this(), asked_at, began = Steady::now(),
                                            answer = std::move(answer)]() mutable {
    guarded([&] {
      const redkit::Reply reply = answer.get();
      metrics::observe(metrics::Timed::read_script, began);
      const MutexLock lock(mutex_);
      if (!exclusive_ || reply.is_nil()) take_summary(asked_at, reply);
    });
    if (const Position from = rolled_back_from_.exchange(0))
      throw LiveStateRolledBack(fmt::format("Redis went back from version {}", from));
  });
}

void RedisState::refresh_now() {
  const Version asked_at = version();
  const redkit::Reply reply = keys_.read_summary(asked_at.token, asked_at.place, 0).get();
  const MutexLock lock(mutex_);
  take_summary(asked_at, reply);
}

void RedisState::take_summary(const Version& asked_at, const redkit::Reply& reply) {
  if (reply.is_nil()) throw LiveStateLost("Redis lacks its keys, or some of them");
  if (asked_at.number != version_.number) return;
  const std::span<const redkit::Reply> items = reply.array();
  const PeopleTable table = items.empty() ? table_ : PeopleTable::unpack(items[0].string());
  if (table.seed == lost_generation_) throw LiveStateLost("part of it in Redis is missing or damaged");
  if (items.empty()) return;
  if (table.rules > rules_) throw RulebookOutdated("it was counted under settings that this node lacks");
  std::unique_ptr<SiteState> summary = std::move(summary_);
  set_version({});
  Version reached = asked_at;
  std::span<const redkit::Reply> steps = items.subspan(2);
  if (!items[1].is_nil()) {
    summary = std::make_unique<SiteState>(rulebook_, checked(items[1].string()));
    reached = {steps.front().string(), 0, 0, items[1].string().size()};
    steps = steps.subspan(1);
  }
  if (&summary->zones().rulebook() != rulebook_.get()) summary->use(rulebook_);
  for (const redkit::Reply& item : steps) {
    reached.token = item.string().substr(0, LiveKeys::kTokenBytes);
    const std::string_view step = std::string_view(item.string()).substr(reached.token.size());
    summary->follow(step);
    reached.step_bytes += step.size();
    ++reached.place;
  }
  // A new generation is at an earlier position only if the journal has gone back.
  if (table.seed == table_.seed && table.position < table_.position) rolled_back_from_ = table_.position;
  arrive(std::move(summary), std::move(reached), table);
}

void RedisState::set_version(Version version) {
  version.number = version_.number + 1;
  version_ = std::move(version);
  cache_.reset();
  if (version_.token.empty()) summary_.reset();
}

void RedisState::arrive(std::unique_ptr<SiteState> summary, Version version, const PeopleTable& table) {
  SiteState::drop_finished_zones(summary);
  show(*summary, table.position, {table.checksum, table.due(), static_cast<std::size_t>(table.people)});
  summary_ = std::move(summary);
  table_ = table;
  set_version(std::move(version));
}

void RedisState::use(const SiteHead& site) {
  const MutexLock lock(mutex_);
  if (site.rules <= rules_) return;
  if (rulebook_->first_difference(*site.rulebook)) set_version({});
  show_rulebook(rulebook_ = site.rulebook);
  rules_ = site.rules;
}

std::shared_ptr<LiveState> RedisState::replace(const SiteHead& site, std::shared_ptr<MemoryState> fresh) {
  const std::string bytes = fresh->checkpoint();
  const Checkpoint checkpoint(bytes);
  LiveKeys::Change whole{.token = LiveKeys::new_token(),
                         .summary = with_checksum(std::string(checkpoint.summary))};
  whole.table = {checkpoint.position, site.rules, std::stoull(whole.token, nullptr, 16)};
  whole.table.checksum = site.checksum;
  const std::vector<NewBucket> buckets = buckets_of(checkpoint, whole.table);
  use(site);
  const Exclusive exclusive(*this);
  guarded([&] { keys_.replace(whole, buckets); });
  const MutexLock lock(mutex_);
  arrive(std::make_unique<SiteState>(rulebook_, checkpoint.summary),
         {whole.token, 0, 0, whole.summary.size()}, whole.table);
  return shared_from_this();
}

PeoplePage RedisState::people(const PeopleQuery& query) {
  Zones zones(rulebook());
  PeopleSearch search(query, zones.intern(query.zone_id), zones, zones.today());
  const PersonVisitor consider = [&](std::string_view id, std::string_view moves) {
    if (search.wants(id)) search.add(id, unpack_moves(moves, zones).moves());
  };
  guarded([&] {
    query.named().empty() ? read_everyone(keys_, position(), consider)
                          : read_people(keys_, table(), query.named(), consider);
  });
  return std::move(search).page();
}

void RedisState::each_person(std::span<const std::string> ids, const MovesVisitor& visit) {
  // Zones only need numbers here, and a site's own rulebook may have thousands to lay out.
  static const auto any_rulebook = std::make_shared<const Rulebook>(SiteSettings{});
  Zones zones(any_rulebook);
  const PersonVisitor unpack = [&](std::string_view id, std::string_view moves) {
    visit(id, unpack_moves(moves, zones).moves(), zones);
  };
  if (!ids.empty()) return guarded([&] { read_people(keys_, table(), ids, unpack); });
  const Exclusive exclusive(*this);
  guarded([&] {
    refresh_now();
    if (rolled_back_from_ > 0) throw StoreError("Redis has gone back");
    read_everyone(keys_, position(), unpack);
    if (keys_.read_token() != version().token) throw StoreError("the live state changed while it was read");
  });
}

RedisState::Version RedisState::version() {
  const MutexLock lock(mutex_);
  return version_;
}

PeopleTable RedisState::table() {
  const MutexLock lock(mutex_);
  return table_;
}

SharedRulebook RedisState::rulebook() {
  const MutexLock lock(mutex_);
  return rulebook_;
}

void RedisState::guarded(const std::function<void()>& call) {
  const std::uint64_t generation = [&] {
    const MutexLock lock(mutex_);
    return table_.seed;
  }();
  try {
    call();
  } catch (const DamagedData& error) {
    lost_generation_ = generation;
    throw LiveStateLost(fmt::format("what Redis holds of it is damaged: {}", error.what()));
  } catch (const redkit::Error& error) {
    if (std::string_view(error.what()).find("WRONGTYPE") == std::string_view::npos)
      throw_explained(error, keys_.client());
    lost_generation_ = generation;
    throw LiveStateLost("one of its keys in Redis was overwritten");
  }
}

void RedisState::lose(const std::string& cause) {
  lost_generation_ = table().seed;
  throw LiveStateLost(cause);
}

}  // namespace headcount::redis
