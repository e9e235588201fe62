// The rules run here, not in Redis. A commit reads the people whom it concerns, works out what becomes of
// them, and has a script store that if the state still has the token at which it read.
//
// A node keeps a copy of the summary for its readers, and brings it up to date from the steps in Redis. A
// commit is worked out on a second copy, so that readers never see what Redis has not accepted.

#include "redis/redis_store.hpp"

#include <fmt/core.h>

#include <mutex>

#include "live/checkpoint.hpp"
#include "live/summarised.hpp"
#include "redis/draft.hpp"
#include "redis/failures.hpp"
#include "redis/stored_people.hpp"

namespace headcount::redis {
namespace {

/// Steps give way to a new summary when they outweigh the last one, and this.
constexpr std::size_t kFewStepBytes = std::size_t{32} << 10;
constexpr int kTries = 8;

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

class RedisState final : public Summarised, public std::enable_shared_from_this<RedisState> {
 public:
  RedisState(redkit::Client client, const Standpoint& site)
      : Summarised(std::make_unique<SiteState>(site.rulebook, Closing{}, site.clock), 0),
        keys_(std::move(client), site.key),
        rulebook_(site.rulebook),
        rules_(site.rules) {}

  bool apply(Advance advance, std::span<const Event> events, const Backlog& backlog) override {
    // Damage to the journal must not be taken for damage to Redis.
    const Backlog apart = [&](Window window, const std::string& person_id, const auto& visit) {
      try {
        backlog(window, person_id, visit);
      } catch (const DamagedData& error) {
        throw StoreError(error.what());
      }
    };
    return change(advance, events,
                  [&](SiteState& state) { return state.step(advance.clock, events, apart); });
  }

  bool strays_from(const Standpoint& head) const override {
    return read(
        [&](const SiteState&) { return table_.position == head.position && table_.mark != head.mark; });
  }

  bool changes_by(Instant now) override {
    if (quiet_until() > now) return false;
    bool changes = false;
    // If nothing runs out, those who were due get their next time.
    change({kAnywhere, kAnywhere, now}, {}, [&](SiteState& state) {
      changes = state.changes_by(now);
      return changes ? std::nullopt : std::optional(state.step(now, {}, nullptr));
    });
    return changes;
  }

  std::future<void> refresh(bool thorough) override {
    const Copy asked_at = copy();
    std::future<redkit::Reply> reply =
        keys_.read_summary(asked_at.token, asked_at.place, thorough ? table().pages() : 0);
    return std::async(std::launch::deferred,
                      [self = shared_from_this(), asked_at, reply = std::move(reply)]() mutable {
                        self->finish_refresh(asked_at, self->guarded([&] { return reply.get(); }));
                      });
  }

  void use(const Standpoint& site) override {
    const std::unique_lock lock(mutex_);
    if (site.rules <= rules_) return;
    if (rulebook_->first_difference(*site.rulebook)) set_copy({});
    state_->use(rulebook_ = site.rulebook);
    rules_ = site.rules;
  }

  std::shared_ptr<LiveState> replace(const Standpoint& site, std::shared_ptr<LiveState> fresh) override {
    const std::string bytes = fresh->checkpoint();
    const Checkpoint checkpoint(bytes);
    LiveKeys::Change change{.token = LiveKeys::new_token(),
                            .summary = with_checksum(std::string(checkpoint.summary))};
    change.table = {checkpoint.position, site.rules, std::stoull(change.token, nullptr, 16)};
    change.table.mark = site.mark;
    const std::vector<NewBucket> buckets = buckets_of(checkpoint, change.table);

    use(site);
    const std::lock_guard turn(turn_);
    in_redis([&] { keys_.replace(change, buckets); });
    working_.reset();
    const std::unique_lock lock(mutex_);
    state_ = std::make_unique<SiteState>(rulebook_, checkpoint.summary);
    arrive({change.token, 0, 0, change.summary.size()}, change.table);
    return shared_from_this();
  }

  Instant quiet_until() const override {
    return read([&](const SiteState& state) { return std::min(table_.due(), state.quiet_until()); });
  }

  PeoplePage people(const PeopleQuery& query) override {
    Zones zones(rulebook());
    PeopleSearch search(query, zones.intern(query.zone_id), zones, zones.today());
    const PersonVisitor consider = [&](std::string_view id, std::string_view moves) {
      if (search.wants(id)) search.add(id, unpack_moves(moves, zones).moves());
    };
    guarded([&] {
      if (query.person_id.empty()) return read_everyone(keys_, position_, consider);
      read_people(keys_, table(), {&query.person_id, 1}, consider);
    });
    return std::move(search).page();
  }

  void each_session(std::span<const std::string> ids,
                    const std::function<void(std::string_view, std::string_view)>& visit) override {
    static const auto any_rulebook = std::make_shared<const Rulebook>(SiteSettings{});
    Zones zones(any_rulebook);
    guarded([&] {
      read_people(keys_, table(), ids, [&](std::string_view id, std::string_view moves) {
        each_open_session(unpack_moves(moves, zones).moves(), [&](auto session) { visit(id, session); });
      });
    });
  }

  void each_person(const std::function<void(std::string_view, std::string_view)>& visit) override {
    Zones zones(rulebook());
    read_whole([] {},
               [&](std::string_view id, std::string_view moves) {
                 if (const std::string stays = pack_stays(unpack_moves(moves, zones).moves(), zones);
                     !stays.empty())
                   visit(id, stays);
               });
  }

  std::string checkpoint() override {
    std::optional<CheckpointWriter> out;
    // Due times are worked out again when it is restored.
    read_whole([&] { out.emplace(position_, read(&SiteState::summary)); },
               [&](std::string_view id, std::string_view moves) { out->add({id, moves, Instant{}}); });
    return std::move(out).value().finish();
  }

  std::size_t size() const override {
    return static_cast<std::size_t>(table().people) + read(&SiteState::size_of_sensors);
  }

 private:
  /// For a change at whatever position the state is.
  static constexpr Position kAnywhere = -1;

  /// Which of Redis's states the summary in memory is.
  struct Copy {
    std::string token;      ///< Empty if it is none of them.
    std::size_t place = 0;  ///< Among the steps.
    std::size_t step_bytes = 0, summary_bytes = 0;
    std::uint64_t number = 0;  ///< Grows each time that it is set.
  };

  /// Returns the step; an empty one to store the whole summary; or nothing if it has changed nothing.
  using Work = std::function<std::optional<std::string>(SiteState&)>;

  SharedRulebook rulebook() const {
    return read([&](const SiteState&) { return rulebook_; });
  }
  Copy copy() const {
    return read([&](const SiteState&) { return copy_; });
  }
  PeopleTable table() const {
    return read([&](const SiteState&) { return table_; });
  }

  // These two are called under mutex_.

  void set_copy(Copy copy) {
    copy.number = copy_.number + 1;
    copy_ = std::move(copy);
  }

  void arrive(Copy copy, const PeopleTable& table) {
    set_copy(std::move(copy));
    table_ = table;
    position_ = table.position;
    ++revision_;
  }

  /// A generation in which damage was found stays lost, though all its keys may be there.
  [[noreturn]] void lose(std::uint64_t generation, const std::string& cause) {
    lost_generation_ = generation;
    throw LiveStateLost(cause);
  }

  template <class Call>
  std::invoke_result_t<Call> guarded(const Call& call) {
    const std::uint64_t generation = read([&](const SiteState&) { return table_.seed; });
    return in_redis([&] {
      try {
        return call();
      } catch (const DamagedData& error) {
        lose(generation, fmt::format("what Redis holds of it is damaged: {}", error.what()));
      } catch (const redkit::ServerError& error) {
        if (std::string_view(error.what()).find("WRONGTYPE") == std::string_view::npos) throw;
        lose(generation, "one of its keys in Redis was overwritten");
      }
    });
  }

  void finish_refresh(const Copy& asked_at, const redkit::Reply& reply) {
    guarded([&] {
      // With nothing new, there is no need to wait for a change that is under way.
      if (!reply.is_nil() && reply.array().empty() && table().seed != lost_generation_) return;
      const std::lock_guard turn(turn_);
      take_summary(asked_at, reply);
    });
    if (const Position from = rolled_back_from_.exchange(0))
      throw LiveStateRolledBack(fmt::format("Redis went back from version {}", from));
  }

  void read_whole(const std::function<void()>& first, const PersonVisitor& visit) {
    const std::lock_guard turn(turn_);
    guarded([&] {
      refresh_now();
      if (rolled_back_from_ > 0) throw StoreError("Redis has gone back");
      first();
      read_everyone(keys_, position_, visit);
      if (keys_.read_token() != copy().token) throw StoreError("the live state changed while it was read");
    });
  }

  bool edit(Position position, const std::function<void(SiteState&)>& work) override {
    return change({position, position, kDawn}, {}, [&](SiteState& state) {
      work(state);
      return std::string();
    });
  }

  bool change(Advance advance, std::span<const Event> events, const Work& work) {
    const auto fits = [&] { return advance.from == kAnywhere || advance.from == position_; };
    const std::lock_guard turn(turn_);
    return guarded([&] {
      for (int tries = 0; tries < kTries; ++tries) {
        if (tries > 0 || !fits() || copy().token.empty()) refresh_now();
        if (!fits()) return false;
        if (try_change(advance, events, work)) return true;
      }
      throw StoreError("other nodes keep changing the live state");
    });
  }

  // The rest are called under turn_.

  void refresh_now() {
    const Copy asked_at = copy();
    take_summary(asked_at, keys_.read_summary(asked_at.token, asked_at.place, 0).get());
  }

  /// Takes in a reply of read.lua.
  void take_summary(const Copy& asked_at, const redkit::Reply& reply) {
    if (reply.is_nil()) throw LiveStateLost("Redis lacks its keys, or some of them");
    const std::unique_lock lock(mutex_);
    if (asked_at.number != copy_.number) return;
    const std::span<const redkit::Reply> items = reply.array();
    const PeopleTable table = items.empty() ? table_ : PeopleTable::unpack(items[0].string());
    if (table.seed == lost_generation_) throw LiveStateLost("part of it in Redis is missing or damaged");
    if (items.empty()) return;
    if (table.rules > rules_) throw RulebookOutdated("it was counted under settings that this node lacks");

    set_copy({});
    Copy copy = asked_at;
    std::span<const redkit::Reply> steps = items.subspan(2);
    if (!items[1].is_nil()) {
      working_.reset();
      state_ = std::make_unique<SiteState>(rulebook_, checked(items[1].string()));
      copy = {steps.front().string(), 0, 0, items[1].string().size()};
      steps = steps.subspan(1);
    }
    for (const redkit::Reply& item : steps) {
      copy.token = item.string().substr(0, LiveKeys::kTokenBytes);
      const std::string_view step = std::string_view(item.string()).substr(copy.token.size());
      state_->follow(step);
      if (working_) working_->follow(step);
      copy.step_bytes += step.size();
      ++copy.place;
    }
    // A new generation is at an earlier position only if the journal has gone back.
    const Position confirmed = table.seed == table_.seed ? table_.position : 0;
    arrive(copy, table);
    if (table.position < confirmed) rolled_back_from_ = confirmed;
  }

  /// False if the state in Redis was not the copy's.
  bool try_change(Advance advance, std::span<const Event> events, const Work& work) {
    std::shared_lock reading(mutex_);
    const Copy before = copy_;
    const PeopleTable table = table_;
    const SharedRulebook rulebook = rulebook_;
    // It is put back only if it is still a true copy.
    std::unique_ptr<SiteState> state =
        working_ ? std::move(working_) : std::make_unique<SiteState>(rulebook, state_->summary());
    reading.unlock();
    if (before.token.empty()) return false;
    if (&state->zones().rulebook() != rulebook.get()) state->use(rulebook);

    std::optional<Draft> draft;
    try {
      draft.emplace(keys_, table, rulebook, events, std::max(advance.clock, state->clock()));
    } catch (const PageMissing& error) {
      if (keys_.read_token() == before.token) lose(table.seed, error.what());
      return false;
    }
    draft->lend_to(state->people());
    const std::optional<std::string> step = work(*state);
    if (step) draft->take_back(state->people());
    state->people().let_go_of_all();
    if (!step) {
      working_ = std::move(state);
      return true;
    }

    LiveKeys::Change change{LiveKeys::new_token(), draft->table()};
    if (advance.to != kAnywhere) change.table.position = advance.to;
    change.table.mark += mark_of(events);
    const bool anew = step->empty() || before.step_bytes > std::max(kFewStepBytes, before.summary_bytes);
    (anew ? change.summary : change.step) = anew ? with_checksum(state->summary()) : *step;
    const LiveKeys::Stored stored = keys_.commit(before.token, change, draft->buckets(), table.pages());
    if (stored == LiveKeys::Stored::missing_key) lose(table.seed, "Redis lacks some of its keys");
    if (stored == LiveKeys::Stored::too_late) return false;

    const std::unique_lock lock(mutex_);
    if (step->empty()) {
      state_ = std::make_unique<SiteState>(rulebook_, checked(change.summary));
    } else {
      state_->follow(*step);
    }
    working_ = std::move(state);
    const Copy after =
        anew ? Copy{change.token, 0, 0, change.summary.size()}
             : Copy{change.token, before.place + 1, before.step_bytes + step->size(), before.summary_bytes};
    arrive(copy_.number == before.number ? after : Copy{}, change.table);
    return true;
  }

  const LiveKeys keys_;
  std::atomic<std::uint64_t> lost_generation_ = 0;
  std::atomic<Position> rolled_back_from_ = 0;  ///< Until a refresh has told of it.

  /// Held for the whole of a change or a refresh, and taken before mutex_.
  std::mutex turn_;
  std::unique_ptr<SiteState> working_;  ///< Null, or the same summary as state_.

  // Under mutex_.
  SharedRulebook rulebook_;
  Position rules_;
  Copy copy_;
  PeopleTable table_;
};

}  // namespace

std::shared_ptr<LiveState> RedisStore::open(const Standpoint& site) {
  return std::make_shared<RedisState>(client_, site);
}

void RedisStore::remove(SiteKey site) {
  in_redis([&] { LiveKeys(client_, site).remove(); });
}

}  // namespace headcount::redis
