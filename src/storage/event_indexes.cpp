#include "storage/event_indexes.hpp"
#include "counting/sessions.hpp"

namespace headcount::sql {
namespace {

constexpr std::size_t kMostCardsRemembered = 1'000'000;
/// A row for each of a fleet's devices would cost as much as their events.
constexpr std::size_t kMostDeviceClocks = 100'000;

}  // namespace

void EventIndexes::write(Connection& db, const Record& record, std::span<const Event> events) {
  if (rewritten_ != record.rewritten) *this = {};
  rewritten_ = record.rewritten;
  if (swipes_.size() > kMostCardsRemembered) swipes_.clear();

  std::map<std::string_view, std::int64_t> uploads;
  for (const Event& event : events) {
    if (const auto* pass = std::get_if<Pass>(&event.what)) write_pass(db, record, *pass, event.timestamp);
    if (!event.device_id.empty()) write_device_time(db, record.site, event);
    const std::string& upload = event.provenance.facts().upload;
    if (!upload.empty() && !record.rewrites() && !event.device_id.ends_with(kFarSide)) ++uploads[upload];
  }
  for (const auto& [trace_id, count] : uploads)
    db.run("UPDATE uploads SET events = events + ? WHERE site = ? AND trace_id = ?", count, record.site,
           trace_id);
}

void EventIndexes::write_pass(Connection& db, const Record& record, const Pass& pass, Instant time) {
  if (pass.by_card) write_swipe(db, record.site, pass.id, time);
  if (!leased_ && !pass.session_id.empty() && Lease::of_session(pass.session_id)) {
    db.run("INSERT INTO leased_sites VALUES (?) ON CONFLICT DO NOTHING", record.site);
    leased_ = true;
  }
  if (!punched_ && pass.inferred) {
    db.run("INSERT INTO punch_cursors VALUES (?, ?) ON CONFLICT DO NOTHING", record.site, record.position);
    punched_ = true;
  }
}

void EventIndexes::write_swipe(Connection& db, SiteKey site, const std::string& card_id, Instant time) {
  Window& known = swipes_.try_emplace(card_id, Window{kNever, kMinTime}).first->second;
  if (known.contains(time)) return;
  const Instant next_day = std::chrono::ceil<std::chrono::days>(time + kMoment);
  known = {std::min(known.from, time), std::max(known.to, next_day)};
  db.run(
      "INSERT INTO cards VALUES (?1, ?2, ?3, ?4) ON CONFLICT (site, card_id) DO UPDATE SET "
      "first_swipe = CASE WHEN cards.first_swipe < ?3 THEN cards.first_swipe ELSE ?3 END, "
      "unused_from = CASE WHEN cards.unused_from > ?4 THEN cards.unused_from ELSE ?4 END",
      site, card_id, time, next_day);
}

void EventIndexes::write_device_time(Connection& db, SiteKey site, const Event& event) {
  const std::optional<Instant> time = own_time_of(event);
  if (!time) return;
  auto known = device_times_.find(event.device_id);
  if (known == device_times_.end()) {
    if (device_times_.size() >= kMostDeviceClocks) return;
    known = device_times_.emplace(event.device_id, kMinTime).first;
  }
  if (*time < known->second + std::chrono::days{1}) return;
  known->second = *time;
  db.run(
      "INSERT INTO device_clocks VALUES (?1, ?2, ?3) ON CONFLICT (site, device_id) DO UPDATE SET latest = ?3 "
      "WHERE device_clocks.latest < ?3",
      site, event.device_id, *time);
}

}  // namespace headcount::sql
