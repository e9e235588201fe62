#include "ingest/intake/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/log.hpp"
#include "ingest/intake/device_alerts.hpp"
#include "ingest/original.hpp"

namespace headcount {
namespace {

using profiles::Kind;

/// Each of a delivery's rejections holds all of it. Past this many bytes, or rows, the rest share one.
constexpr std::size_t kMostBytesListed = std::size_t{1} << 20;
constexpr std::size_t kMostListed = 1000;

/// Whether the delivery shows that its device is alive now.
bool is_fresh(const Delivery& delivery) { return !delivery.received && !delivery.retained; }

/// Returns how far back another report of the entry's people would be, or nothing if there can be none.
std::optional<Duration> reach_of(const profiles::Contents::Entry& entry, const Event& event,
                                 const Rulebook& rulebook) {
  if (event.device_id.empty()) return std::nullopt;
  if (entry.kind == Kind::area) return kAreaReach;
  if (entry.interval_start.is_null() || !std::holds_alternative<Crossings>(event.what)) return std::nullopt;
  const Result<Instant> start = read_time(entry.interval_start, rulebook.timezone(), "interval_start");
  if (!start) return std::nullopt;
  return std::clamp<Duration>(event.device_time.value_or(event.timestamp) - *start, Duration::zero(),
                              kAreaReach);
}

}  // namespace

Batch::Batch(const Stores& stores, std::shared_ptr<Site> site, std::span<const Delivery> deliveries,
             const Origin& origin, profiles::SharedProfile profile)
    : stores_(stores),
      site_(std::move(site)),
      deliveries_(deliveries),
      origin_(origin),
      profile_(std::move(profile)),
      views_(stores.devices, site_->key()) {}

void Batch::read_into(Submission& submission) {
  places_.clear();
  overlaps_.clear();
  unknown_parts_.clear();
  submission.receipt.duplicates = 0;
  submission.events.reserve(deliveries_.size());
  for (const Delivery& delivery : deliveries_) read_one(submission, delivery);
  views_.save();
  drop_as_duplicates(submission, find_overlaps(stores_.journal, site_->state()->head, submission.events,
                                               overlaps_, stores_.now()));
}

void Batch::read_one(Submission& submission, const Delivery& delivery) {
  Result<profiles::Contents> contents = contents_of(delivery, profile_.get());
  if (!contents) return reject(submission, {&delivery, std::nullopt}, std::move(contents.error()));
  const std::vector<std::size_t>& only = delivery.only_entries;
  // A replay of some entries leaves the unknown part to the row that it has of its own.
  if (!only.empty() && contents->unknown && contents->entries.empty())
    return reject(submission, {&delivery, std::nullopt}, std::move(contents->unknown->problem));
  if (is_fresh(delivery)) std::ranges::move(contents->alive, std::back_inserter(submission.alive));
  take_notices(submission, delivery, *contents);
  for (std::size_t at = 0; at < (only.empty() ? contents->entries.size() : only.size()); ++at) {
    const std::size_t entry = only.empty() ? at : only[at];
    if (entry < contents->entries.size()) {
      add(submission, delivery, contents->entries[entry], entry);
    } else {
      reject(submission, {&delivery, entry}, {"no_event", "the profile now finds no event there"});
    }
  }
  if (!contents->unknown || !only.empty()) return;
  // The events of the unknown part must not get the ids of those that counted.
  const bool renamed = !contents->entries.empty() && !delivery.identity.empty();
  const Delivery& part =
      unknown_parts_.emplace_back(Delivery{.payload = std::move(contents->unknown->payload),
                                           .envelope = delivery.envelope,
                                           .identity = delivery.identity + (renamed ? "+" : ""),
                                           .received = delivery.received,
                                           .held_device = delivery.held_device});
  reject(submission, {&part, std::nullopt}, std::move(contents->unknown->problem));
}

void Batch::take_notices(Submission& submission, const Delivery& delivery, profiles::Contents& contents) {
  for (const auto& [kind, device_id] : contents.notices) {
    if (kind == Kind::camera) {
      views_.add_camera(device_id);
      continue;
    }
    if (!delivery.received) online_[device_id] = kind == Kind::online;
    if (kind == Kind::online) {
      if (is_fresh(delivery)) submission.alive.push_back(device_id);
      continue;
    }
    for (const auto& [view_id, zone_id] : views_.counting_views(device_id))
      contents.entries.push_back(
          {json::value{{"device_id", view_id}, {"zone_id", zone_id}, {"count", 0}}, view_id});
  }
}

void Batch::add(Submission& submission, const Delivery& delivery, const profiles::Contents::Entry& entry,
                std::size_t place) {
  const Rulebook& rulebook = *submission.read_under;
  if (is_left_to_lines(entry, rulebook.settings())) return;
  Result<Event> event = event_of_entry(entry, rulebook, profile_ != nullptr);
  if (event && entry.kind == Kind::view) {
    const Result<bool> counts = views_.counts(*event, rulebook.settings());
    if (!counts) return reject(submission, {&delivery, place}, counts.error(), &*entry.event);
    if (!*counts) return;
  }
  if (!event) {
    if (!delivery.received && event.error().code != profiles::kUnknownPayload)
      submission.unreadable_from.push_back(entry.device_id);
    return reject(submission, {&delivery, place}, std::move(event.error()),
                  entry.event ? &*entry.event : nullptr);
  }
  if (entry.kind != Kind::state && is_stale_retained(delivery, *event)) return;
  if (const std::optional<Duration> reach = reach_of(entry, *event, rulebook)) {
    const DeviceSettings* device = rulebook.settings().device(event->device_id);
    const bool unplaced = entry.kind == Kind::area && (!device || device->zone_id.empty());
    overlaps_.push_back({submission.events.size(), *reach, unplaced});
  }
  if (origin_.clock == Origin::Clock::server) use_server_time(*event);
  if (origin_.clock == Origin::Clock::device) event->doubtful_time = false;
  submission.receipt.took_delivery_ids |= !event->has_identity() && !delivery.identity.empty();
  identify(*event, delivery, place);
  if (event->trace_id.empty()) event->trace_id = origin_.trace_id;
  submission.indexes.push_back(std::ssize(places_));
  places_.push_back({&delivery, place, needs_direction(entry, *event, rulebook.settings())});
  submission.events.push_back(*std::move(event));
}

Punches Batch::punches_of(Submission& submission, Instant now) const {
  Punches punches{.events = submission.events,
                  .now = submission.replayed ? std::nullopt : std::optional(now)};
  for (std::size_t place = 0; place < submission.events.size(); ++place) {
    if (places_[submission.indexes[place]].undirected) punches.undirected.push_back(place);
  }
  return punches;
}

void Batch::drop_as_duplicates(Submission& submission, std::span<const std::size_t> places) {
  if (places.empty()) return;
  submission.receipt.duplicates += std::ssize(places);
  std::vector<Event> events = std::exchange(submission.events, {});
  const auto indexes = submission.indexes;
  submission.indexes.clear();
  for (std::size_t place = 0; place < events.size(); ++place) {
    if (!std::ranges::binary_search(places, place)) {
      submission.events.push_back(std::move(events[place]));
      submission.indexes.push_back(indexes[place]);
    } else if (submission.hears_devices) {
      submission.alive.push_back(events[place].device_id);
    }
  }
}

Result<void> Batch::finish(Receipt& receipt, std::span<const std::int64_t> replaced) const {
  if (receipt.rejected.empty() && replaced.empty() && online_.empty()) return {};
  const std::vector<Rejection> rows = list(receipt, stores_.now());
  if (!rows.empty()) {
    log::warn(fmt::format("site={} source={} rejected events={} trace_id={} first: {}",
                          in_quotes(site_->id()), in_quotes(origin_.source), receipt.rejected.size(),
                          printable(rows.front().trace_id), rows.front().problem.message));
  }
  const SiteHead head = site_->state()->head;
  const auto is_unknown = [](const Rejection& row) { return means_unknown_payload(row.problem.code); };
  try {
    if (!rows.empty() || !replaced.empty()) stores_.rejections.add(head.key, rows, replaced);
    if (replaced.empty() && std::ranges::any_of(rows, is_unknown))
      alert_unknown_payload(stores_, head, origin_.source);
    for (const auto& [device_id, online] : online_) report_availability(stores_, head, device_id, online);
  } catch (const StoreError& error) {
    return refuse("unavailable", fmt::format("what was rejected cannot be listed: {}", error.what()));
  }
  return {};
}

std::vector<Rejection> Batch::list(Receipt& receipt, Instant now) const {
  std::set<const Delivery*> of_erased;
  for (const std::int64_t index : receipt.of_erased) of_erased.insert(places_[index].delivery);
  std::span<Rejection> rejections = receipt.rejected;
  std::vector<Rejection> rows;
  while (!rejections.empty()) {
    const Delivery& delivery = *places_[rejections.front().index].delivery;
    const auto others = std::ranges::find_if(
        rejections, [&](const Rejection& each) { return places_[each.index].delivery != &delivery; });
    const Instant received = delivery.received.value_or(now + rejections.front().index * kMoment);
    list_one(delivery, received, !of_erased.contains(&delivery), {rejections.begin(), others}, rows);
    rejections = {others, rejections.end()};
  }
  return rows;
}

void Batch::list_one(const Delivery& delivery, Instant received, bool kept, std::span<Rejection> rejections,
                     std::vector<Rejection>& rows) const {
  const bool whole = !places_[rejections.front().index].entry;
  std::vector<std::size_t> entries;
  for (Rejection& rejection : rejections) {
    rejection.index =
        static_cast<std::int64_t>(entries.emplace_back(places_[rejection.index].entry.value_or(0)));
    if (!delivery.identity.empty()) rejection.trace_id = delivery.identity;
  }
  const std::size_t listed =
      std::min({entries.size(), kMostListed, 1 + kMostBytesListed / (delivery.payload.size() + 1)});
  for (std::size_t at = 0; at < listed; ++at) {
    Rejection& row = rows.emplace_back(rejections[at]);
    const auto own = std::span(entries).subspan(at, at + 1 < listed ? 1 : entries.size() - at);
    if (own.size() > 1)
      row.problem.message +=
          fmt::format("; {} later events of this message were rejected too", own.size() - 1);
    row.time = received;
    row.source = origin_.source;
    if (row.held_device.empty()) row.held_device = delivery.held_device;
    if (!kept) continue;
    // Among many events, the one that is wrong says more than the start of them all.
    if (row.payload.empty() || delivery.payload.size() <= kLongestExcerpt)
      row.payload = excerpt_of(delivery.payload);
    row.replayable = delivery.payload.size() <= kLargestPayload;
    if (!row.replayable) continue;
    row.original = Original{origin_.profile,
                            delivery.payload,
                            delivery.identity,
                            received,
                            whole ? delivery.only_entries : std::vector(own.begin(), own.end()),
                            origin_.actor,
                            delivery.envelope.topic,
                            delivery.envelope.query}
                       .pack();
  }
}

void Batch::reject(Submission& submission, Place place, Problem problem, const json::value* event) {
  submission.reject(std::ssize(places_), std::move(problem), "",
                    [&] { return event ? to_text(*event) : ""; });
  places_.push_back(place);
}

}  // namespace headcount
