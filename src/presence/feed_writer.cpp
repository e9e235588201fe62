#include "presence/feed_writer.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "counting/limits.hpp"
#include "formats/ids.hpp"
#include "sites/heads.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

constexpr std::size_t kChangesAChunk = 1000;
constexpr std::uint64_t kCheckpointFormat = 1;

}  // namespace

void FeedWriter::changed(const PresenceChange& change) {
  const SiteState& state = *tracker_.changes().state();
  if (filling_.size() == kChangesAChunk || state.clock() >= filling_until_) {
    close_chunk();
    filling_until_ = state.zones().rulebook().period_at(std::max(state.clock(), kMinTime + kMaxStay)).to;
  }
  filling_clock_ = state.clock();
  filling_.add(change);
}

FeedChunk FeedWriter::make_chunk(std::int64_t number, Instant clock, std::string bytes) {
  return {number, static_cast<std::int64_t>(tags_() >> 24), clock, std::move(bytes)};
}

void FeedWriter::close_chunk() {
  if (filling_.size() > 0)
    unsaved_.push_back(make_chunk(feed_.next_chunk++, filling_clock_, filling_.take()));
}

void FeedWriter::save(bool with_checkpoint) {
  close_chunk();
  feed_.position = tracker_.head().position;
  feed_.clock = tracker_.head().clock;
  stores_.feeds.write(site_->key(), feed_, std::exchange(unsaved_, {}), with_checkpoint ? checkpoint() : "");
  if (!with_checkpoint) return;
  checkpoint_events_ = tracker_.head().events;
  checkpoint_time_ = Steady::now();
}

bool FeedWriter::step(const std::stop_token& stop) {
  if (opened_at_ == 0) open(stop);
  const SiteHead head =
      no_earlier_than(stores_.journal, site_->state()->head, std::max(feed_.position, opened_at_));
  using enum JournalTracker::Progress;
  const JournalTracker::Progress progress = tracker_.follow(head);
  // The events that a new writer applies in silence stay in proportion to the checkpoint that it reads.
  const std::int64_t tail = tracker_.head().events - checkpoint_events_;
  const auto people = static_cast<std::int64_t>(tracker_.changes().state()->people().records().size());
  const bool truncated = progress != partial && head.kept_from != kept_from_;
  const bool due = progress == reloaded || truncated ||
                   (progress == reached && tail > 0 &&
                    (tail > std::max<std::int64_t>(50'000, 4 * people) ||
                     Steady::now() > checkpoint_time_ + std::chrono::minutes{10}));
  if (due || tracker_.head().position != feed_.position || filling_.size() > 0) save(due);
  if (truncated) {
    drop_before(kept_from_ = head.kept_from);
    // The checkpoint that was just replaced may have named people whom retention has deleted.
    has_rubbish_ = true;
  }
  if (has_rubbish_ && !stores_.feeds.purge(site_->key())) {
    stores_.purger.wipe();
    has_rubbish_ = false;
  }
  return progress == partial || has_rubbish_;
}

void FeedWriter::open(const std::stop_token& stop) {
  const std::optional<FeedHead> stored = stores_.feeds.view(site_->key()).head();
  if (!stored) throw StoreError("the site has no feed of changes");
  feed_ = *stored;
  // After the feed's row, so that an erasure is either in this head or makes the next write fail.
  const SiteHead head = newest_head(stores_.journal, site_->state()->head);
  opened_at_ = head.position;
  if (feed_.position == FeedHead::kUnbuilt) return build(head, stop);
  try {
    resume(head);
  } catch (const DamagedData& error) {
    log::warn(fmt::format("site={} starts its feed of changes again: {}", in_quotes(head.id), error.what()));
    feed_.position = FeedHead::kUnbuilt;
    stores_.feeds.write(head.key, feed_, {});
    throw;
  }
}

void FeedWriter::build(const SiteHead& head, const std::stop_token& stop) {
  feed_.first_chunk = feed_.next_chunk;
  // So that even an empty feed has a cursor.
  unsaved_.push_back(make_chunk(feed_.next_chunk++, head.kept_from, filling_.take()));
  Snapshot opening;
  if (head.kept_from > kMinTime) opening = site_->past(stores_).snapshot_at(head.kept_from);
  tracker_.changes().switch_to(std::make_unique<SiteState>(head.rulebook, opening, opening.at), std::nullopt);

  // A scan gives whole minutes in order. Each covers a limited stretch, so that it holds no snapshot for
  // long.
  constexpr std::size_t kEventsAScan = 50'000;
  std::vector<Event> events;
  for (Instant from = head.kept_from; from < kNever; events.clear()) {
    if (stop.stop_requested()) throw Cancelled();
    const Window window{std::exchange(from, kNever), kNever};
    stores_.journal.scan(head, {window}, [&](const Event& event) {
      if (events.size() >= kEventsAScan && minute_of(event.timestamp) != minute_of(events.back().timestamp)) {
        from = minute_of(event.timestamp);
        return false;
      }
      events.push_back(event);
      return true;
    });
    tracker_.changes().apply(events, head.clock, nullptr);
    stores_.feeds.write(head.key, feed_, std::exchange(unsaved_, {}));
  }
  tracker_.changes().advance_to(head.clock);
  // A copy has no doubts left about the old events, which came in order and so raise none.
  tracker_.start(head,
                 SiteState::restored(head.rulebook, Checkpoint(tracker_.changes().state()->checkpoint(0))));
  tracker_.reload_soon();
  kept_from_ = head.kept_from;
  save(true);
}

std::string FeedWriter::checkpoint() {
  ChangeWriter told;
  tracker_.changes().each_told([&](const PresenceChange& change) { told.add(change); });
  ByteWriter out;
  out.number(kCheckpointFormat);
  out.integer(feed_.next_chunk);
  out.integer(tracker_.head().events);
  out.text(told.take());
  out.text(tracker_.changes().state()->checkpoint(feed_.position));
  return with_checksum(out.take());
}

void FeedWriter::resume(const SiteHead& head) {
  FeedView view = stores_.feeds.view(head.key);
  if (view.head().value_or(FeedHead{}).revision != feed_.revision)
    throw Conflict("another node has written the feed of changes");
  const std::string bytes = view.checkpoint();
  ByteReader in(checked(bytes));
  in.expect_format(kCheckpointFormat);
  const std::int64_t next_chunk = in.integer();
  SiteHead reached = head;
  reached.events = checkpoint_events_ = in.integer();
  reached.position = feed_.position;
  reached.clock = feed_.clock;
  const auto assume = [&](const PresenceChange& change) { tracker_.changes().assume(change); };
  read_changes(in.text(), assume);
  view.each_chunk(next_chunk, [&](const FeedChunk& chunk) {
    read_changes(chunk.bytes, assume);
    return true;
  });

  const Checkpoint stored(in.text());
  // A state from before a recount cannot go on under today's rules, so the tracker loads the site's own.
  if (stores_.journal.changes(head, stored.position).recount_from) return;
  std::unique_ptr<SiteState> state = SiteState::restored(head.rulebook, stored);
  const Backlog backlog = backlog_of(stores_.journal, reached);
  stores_.journal.read_tail(reached, stored.position, [&](Position, std::span<const Event> events) {
    state->advance(feed_.clock, events, backlog);
    reached.events += std::ssize(events);
  });
  state->advance(feed_.clock);
  tracker_.start(reached, std::move(state));
  // Retention may have deleted some of those events.
  if (head.kept_from > kMinTime) tracker_.reload_soon();
}

void FeedWriter::drop_before(Instant time) {
  std::map<std::pair<std::string, std::string>, PresenceChange> holding;  // By zone and person.
  std::optional<FeedChunk> last;
  stores_.feeds.view(site_->key()).each_chunk(feed_.first_chunk, [&](const FeedChunk& chunk) {
    if (chunk.clock >= time) return false;
    read_changes(chunk.bytes, [&](const PresenceChange& change) {
      const std::pair key(change.zone_id, change.person_id);
      if (change.begins()) {
        holding[key] = change;
      } else {
        holding.erase(key);
      }
    });
    last = chunk;
    return true;
  });
  if (!last) return;

  // The new chunks count as of `time`, so that they stay until the limit moves again.
  std::vector<FeedChunk> opening;
  ChangeWriter out;
  feed_.first_chunk =
      last->number - static_cast<std::int64_t>((holding.size() + kChangesAChunk - 1) / kChangesAChunk);
  const auto close = [&] {
    opening.push_back(make_chunk(feed_.first_chunk + std::ssize(opening), time, out.take()));
  };
  for (const auto& [key, change] : holding) {
    out.add(change);
    if (out.size() == kChangesAChunk) close();
  }
  if (out.size() > 0) close();
  opening.push_back({last->number, last->tag, time, out.take()});
  stores_.feeds.write(site_->key(), feed_, opening);
}

}  // namespace headcount
