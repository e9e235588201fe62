#include "ingest/site_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "formats/ids.hpp"
#include "sites/heads.hpp"
#include "sites/live_store.hpp"
#include "sites/recount.hpp"

namespace headcount {

tl::unexpected<Problem> unavailable(const std::exception& error) {
  const bool unknown = dynamic_cast<const CommitUnknown*>(&error) != nullptr;
  return refuse(
      "unavailable",
      fmt::format("{}: {}", unknown ? "it is not known whether the events were stored" : "nothing was stored",
                  error.what()));
}

void SiteWriter::follow(const WriteLocks& locks, const Site::State& known) {
  const auto found = std::ranges::find(locks.heads, site().key(), &SiteHead::key);
  if (found == locks.heads.end()) return sites_.remove(site());
  if (validator_.is_at(*found, locks.connection_epoch) && known.shown == found->position && !known.behind)
    return;
  const std::optional<SiteHead> head = with_rulebook(stores_.journal, *found, known.head);
  if (!head) return sites_.remove(site());
  if (head->contradicts(known.head)) rewind(stores_, site(), *head);
  validator_.follow(*head, locks.connection_epoch);
  stores_.live.catch_up(stores_, site(), *head, false);
}

bool SiteWriter::stage(Submission& submission, bool published) {
  try {
    submission.read_again_if_outdated(validator_.head().rulebook);
    const Instant now = stores_.now();
    const bool settled = published && !validator_.holds_any();
    if (!settled && validator_.asks_settled_state(submission, now)) return false;
    if (!published && EventValidator::asks_live_state(submission)) return false;
    std::string full;
    const auto room = [&] {
      return validator_.room_for(submission.events.front(), validator_.clock(stores_.now()), full);
    };
    if (submission.admit && !submission.events.empty() && room() != EventValidator::Room::yes) {
      if (!settled) return false;
      // A stay that has just run out makes room.
      settle();
      full.clear();
      room();
    }
    validator_.take(submission, now, stores_.clock.doubted(), full);
  } catch (const std::runtime_error& error) {
    log::error(fmt::format("site={} cannot take events: {}", in_quotes(site().id()), error.what()));
    submission.done(unavailable(error));
    return true;
  }
  submission.events = {};
  staged_.push_back(std::move(submission));
  return true;
}

Record SiteWriter::next_record(Record::Body what, std::vector<AuditEntry> audit) {
  const SiteHead& head = validator_.head();
  Record record{.site = head.key,
                .position = head.position + 1,
                .clock = validator_.clock(stores_.now()),
                .what = std::move(what),
                .audit = std::move(audit)};
  record.checksum = head.checksum + (stores_.peers ? checksum_of(record.events()) : 0);
  record.rewritten = record.rewrites() ? record.position : head.rewritten;
  for (AuditEntry& entry : record.audit) {
    entry.time = record.clock;
    entry.site_id = head.id;
  }
  return record;
}

bool SiteWriter::has_expiry() {
  const Site::SharedState state = site().state();
  bool changes = false;
  if (!state->fault)
    try_live(site(), [&] { changes = state->live->changes_by(validator_.clock(stores_.now())); });
  return changes;
}

SiteBatch SiteWriter::take_batch(bool tick, bool probe) {
  SiteBatch batch{.submissions = std::exchange(staged_, {})};
  if (validator_.holds_any()) {
    batch.record = next_record(validator_.release(), validator_.release_audit());
    for (const Submission& submission : batch.submissions) {
      if (submission.cursor && submission.receipt.accepted > 0)
        batch.record->cursors.push_back(*submission.cursor);
    }
  } else if ((tick && has_expiry()) || probe) {
    batch.record = next_record(Tick{});
  }
  return batch;
}

std::unique_ptr<Publication> SiteWriter::appended(SiteBatch batch) {
  validator_.devices().confirm();
  if (batch.record) validator_.appended(*batch.record, nullptr);
  return std::make_unique<Publication>(stores_, site(), validator_.head(), std::move(batch));
}

void SiteWriter::failed(SiteBatch batch, const std::exception& error) {
  validator_.forget(batch.record->events());
  validator_.devices().discard();
  // Even a submission with only duplicates, since their originals may be in this record.
  for (const Submission& submission : batch.submissions) submission.done(unavailable(error));
}

void SiteWriter::expire_unrecorded() {
  if (!has_expiry()) return;
  const std::shared_ptr<LiveState> live = site().state()->live;
  try_live(site(), [&] { live->apply({live->position(), live->position(), clock()}, {}, nullptr); });
  site().change([](Site::State&) {});
}

bool SiteWriter::commit_now(SiteBatch batch) {
  try {
    if (batch.record) appender_.append({&*batch.record, 1});
  } catch (const StoreError& error) {
    failed(std::move(batch), error);
    return false;
  }
  for (const std::unique_ptr<Publication> publication = appended(std::move(batch)); !publication->step();) {
  }
  return true;
}

SiteHead SiteWriter::head() {
  SiteHead head = validator_.head();
  head.clock = validator_.clock(stores_.now());
  return head;
}

SiteHead SiteWriter::settle() {
  if (has_expiry() && !commit_now({next_record(Tick{})})) expire_unrecorded();
  const Site::SharedState state = site().state();
  if (state->lags()) throw StoreError(state->why_behind());
  SiteHead head = validator_.head();
  head.clock = clock();
  return head;
}

Result<Receipt> SiteWriter::commit(Submission submission) {
  Result<Receipt> outcome;
  submission.done = [&](Result<Receipt> receipt) { outcome = std::move(receipt); };
  stage(submission, true);
  commit_now(take_batch(false));
  return outcome;
}

Record SiteWriter::append(Record::Body what, SideEffects& effects) {
  Record record = next_record(std::move(what), std::move(effects.audit));
  record.recount_from = effects.recount_from;
  record.clock = effects.clock.value_or(record.clock);
  for (AuditEntry& entry : record.audit) entry.time = record.clock;
  if (record.recount_from) record.checksum += std::random_device()();
  appender_.append({&record, 1});
  validator_.appended(record, effects.rulebook);
  return record;
}

void SiteWriter::install(const Record& record, const SideEffects& effects) {
  const SiteHead& head = validator_.head();
  const std::shared_ptr<LiveState> old = site().state()->live;
  MemoryState& fresh = *effects.fresh;
  // Changed events may name zones that the old state never listed.
  ZoneActivity activity = record.rewrites() || effects.clock ? fresh.activity() : ZoneActivity{};
  for (const auto& [zone_id, time] : old->activity()) {
    if (!effects.unlisted.contains(zone_id)) activity.insert_or_assign(zone_id, time);
  }
  fresh.set_activity(activity);
  fresh.use(head);
  // In memory first, so that other nodes never find the new generation short of its record.
  fresh.apply({head.position - 1, head.position, head.clock}, {}, backlog_of(stores_.journal, head));
  const std::shared_ptr<LiveState> live = old->replace(head, effects.fresh);
  site().change([&](Site::State& state) {
    state.move_on_to(head);
    state.live = live;
    state.fault.reset();
  });
}

void SiteWriter::commit(Record::Body what, SideEffects effects) {
  Record record = append(std::move(what), effects);
  if (!effects.fresh) {
    for (Publication publication(stores_, site(), validator_.head(), {std::move(record)});
         !publication.step();) {
    }
    return;
  }
  try {
    install(record, effects);
  } catch (const std::runtime_error& error) {
    move_site_on(stores_, site(), validator_.head(), Fault::of(error));
  }
}

void SiteWriter::commit_and_recount(Record::Body what, SideEffects effects) {
  const Record record = append(std::move(what), effects);
  SiteHead before = validator_.head();
  --before.position;
  try {
    HistoryReader past(stores_.journal, stores_.history, before.key, [&](Position) { return before; });
    past.distrust_from(record.recount_from.value());
    effects.fresh = recount(stores_, past);
    metrics::count(metrics::Rebuild::change);
    install(record, effects);
  } catch (const std::runtime_error& error) {
    move_site_on(stores_, site(), validator_.head(), Fault::of(error));
  }
}

void SiteWriter::delete_site() {
  appender_.delete_site(site().key());
  sites_.remove(site());
  try {
    stores_.live.remove(site().key());
  } catch (const StoreError& error) {
    log::warn(fmt::format("site={} is deleted, but its keys live:{{{}}}:* are left: {}",
                          in_quotes(site().id()), site().key(), error.what()));
  }
}

}  // namespace headcount
