#include "ingest/edits/voiding.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "ingest/audit_entries.hpp"
#include "ingest/rebuild.hpp"

namespace headcount {
namespace {

struct Voidable {
  EventExtent extent;
  /// The voids that cover every one of the events.
  std::optional<std::vector<Provenance::Voided>> common;

  void add(const Event& event) {
    extent.add(event);
    const auto& voids = event.provenance.facts().voids;
    if (!common) common = voids;
    std::erase_if(*common, [&](const auto& mark) { return std::ranges::count(voids, mark) == 0; });
  }
};

/// A ref is not kept, since its hash could lead back to a person who is erased later.
std::string describe(const EventSelector& selector, const EventExtent& extent, const TimeZone& zone) {
  json::object out;
  if (!selector.ref.empty()) out["timestamp"] = format_time(extent.span().from, zone);
  if (!selector.event_id.empty()) out["event_id"] = selector.event_id;
  if (!selector.trace_id.empty()) out["trace_id"] = selector.trace_id;
  if (!selector.device_id.empty()) out["device_id"] = selector.device_id;
  if (selector.window.from != kMinTime) out["from"] = format_time(selector.window.from, zone);
  if (selector.window.to != kNever) out["to"] = format_time(selector.window.to, zone);
  return to_text(out);
}

std::optional<Void> find_void(const UploadStore& store, SiteKey site, std::int64_t id) {
  std::vector<Void> found = store.voids(site, {id + 1, 1});
  return found.empty() || found.front().id != id ? std::nullopt : std::optional(std::move(found.front()));
}

/// Has `edit` change the marks of each selected event within `span`.
Rewrite marking(const Selection& selection, Window span,
                std::function<void(std::vector<Provenance::Voided>&)> edit) {
  Scan scan = selection.scan;
  scan.window = span;
  return {scan, [&selection, change = std::move(edit)](Event& event) {
            if (!selection.includes(event)) return false;
            Provenance::Facts facts = event.provenance.facts();
            change(facts.voids);
            event.provenance = Provenance(std::move(facts));
            return true;
          }};
}

/// Whether the upload has brought again an event that only this void keeps from counting.
bool has_brought_again(Journal& journal, const SiteHead& head, const Void& entry, const Upload& upload) {
  absl::flat_hash_set<Fingerprint> voided, counted;
  Instant instant = kMinTime;
  bool found = false;
  journal.scan(head, {.window = entry.span, .with_voided = true}, [&](const Event& event) {
    if (std::exchange(instant, event.timestamp) != event.timestamp) {
      voided.clear();
      counted.clear();
    }
    const Provenance::Facts& facts = event.provenance.facts();
    const Fingerprint print = fingerprint_of(event);
    if (facts.voids.empty() && facts.upload == upload.trace_id) counted.insert(print);
    if (facts.voids.size() == 1 && facts.voids.front().id == entry.id) voided.insert(print);
    found = voided.contains(print) && counted.contains(print);
    return !found;
  });
  return found;
}

/// Refuses if the void's rows have been imported again since, and would then count twice.
Result<void> check_not_superseded(const Stores& stores, const SiteHead& head, const Void& entry) {
  const std::optional<Upload> own =
      entry.trace_id.empty() ? std::nullopt : stores.uploads.find(head.key, entry.trace_id);
  for (const Upload& other : stores.uploads.list(head.key, {}, "")) {
    if (other.trace_id == entry.trace_id || other.voided_by || other.time < entry.time) continue;
    const bool same_rows = own && own->rows_digest == other.rows_digest;
    if (!same_rows && !(other.supersedes && has_brought_again(stores.journal, head, entry, other))) continue;
    return refuse("read_before",
                  fmt::format("the same rows have been imported again since, and would count twice; "
                              "first void the trace {}",
                              in_quotes(other.trace_id)));
  }
  return {};
}

}  // namespace

Result<Void> void_events(const Stores& stores, Writer& writer, Site& site, const EventSelector& selector,
                         const std::string& actor) {
  const Result<Selection> selection = select_events(stores.journal, site.state()->head, selector);
  if (!selection) return refuse(selection.error());
  const bool in_bulk = selector.ref.empty() && selector.event_id.empty();
  const bool narrowed =
      !selector.trace_id.empty() || !selector.device_id.empty() || selector.window != Window{};

  SelectedEvents<Voidable> selected(stores.journal, *selection);
  Result<Void> outcome;
  // Returns whether `outcome` is a new void, and not a refusal or the same void as before.
  const auto decide = [&](const SiteHead& head) {
    const Voidable& found = selected.at(head);
    const EventExtent& extent = found.extent;
    if (!found.common) {
      outcome = refuse("not_found", "no event matches, so nothing was voided");
      return false;
    }
    if (!in_bulk && !narrowed && extent.events() > 1) {
      outcome = refuse("several_events",
                       fmt::format("{} events have that event_id; name one by its ref, or add device_id, "
                                   "trace_id, or from and to",
                                   extent.events()));
      return false;
    }
    const bool whole_trace = in_bulk && selector.device_id.empty() && selector.window == Window{};
    outcome = Void{head.position + 1,
                   head.clock,
                   actor,
                   describe(selector, extent, head.rulebook->timezone()),
                   whole_trace ? selector.trace_id : "",
                   extent.events(),
                   extent.span()};
    for (const Provenance::Voided& mark : *found.common) {
      std::optional<Void> earlier = find_void(stores.uploads, head.key, mark.id);
      if (!earlier || earlier->selector != outcome->selector) continue;
      outcome = *std::move(earlier);
      return false;
    }
    return true;
  };
  const auto mark = [&](auto& voids) { voids.push_back({outcome->id, in_bulk}); };
  const Rewrite pending = marking(*selection, selection->scan.window, mark);
  const auto plan = [&](const SiteHead& head) -> std::optional<Recount> {
    if (!decide(head)) return std::nullopt;
    return Recount{.rewrite = &pending, .distrust_from = outcome->span.from};
  };
  rebuild(writer, site, plan,
          [&](SiteWriter& locked, const SiteHead& head, const std::shared_ptr<MemoryState>& fresh) {
            if (!decide(head)) return true;
            if (!fresh) return false;
            const Void& entry = *outcome;
            locked.commit(
                Voiding{entry, false, marking(*selection, entry.span, mark)},
                {.fresh = fresh,
                 .recount_from = entry.span.from,
                 .audit = {audit_entry(actor, "events_voided", {{"id", entry.id}, {"events", entry.events}})},
                 .unlisted = selected.at(head).extent.zones()});
            metrics::count(metrics::Rebuild::change);
            log::info(fmt::format("site={} voided events={} version={}", in_quotes(head.id), entry.events,
                                  entry.id));
            return true;
          });
  return outcome;
}

Result<void> undo_void(const Stores& stores, Writer& writer, Site& site, std::int64_t id,
                       const std::string& actor) {
  const Selection selection{{.among = Among::voided, .with_voided = true}, [id](const Event& event) {
                              return std::ranges::count(event.provenance.facts().voids, id,
                                                        &Provenance::Voided::id) > 0;
                            }};
  SelectedEvents<EventExtent> selected(stores.journal, selection);
  const auto unmark = [id](auto& voids) {
    std::erase_if(voids, [id](const auto& mark) { return mark.id == id; });
  };
  const Rewrite pending = marking(selection, {}, unmark);
  const auto plan = [&](const SiteHead& head) {
    return Recount{.rewrite = &pending, .distrust_from = selected.at(head).span().from};
  };
  Result<void> outcome;
  rebuild(
      writer, site, plan,
      [&](SiteWriter& locked, const SiteHead& head, const std::shared_ptr<MemoryState>& fresh) {
        const std::optional<Void> entry = find_void(stores.uploads, head.key, id);
        outcome = entry ? check_not_superseded(stores, head, *entry)
                        : refuse("not_found", fmt::format("there is no void {}", id));
        if (!outcome) return true;
        const EventExtent& extent = selected.at(head);
        locked.commit(
            Voiding{*entry, true, marking(selection, extent.span(), unmark)},
            {.fresh = fresh,
             .recount_from = std::min(extent.span().from, head.clock),
             .audit = {audit_entry(actor, "void_undone", {{"id", id}, {"events", extent.events()}})}});
        metrics::count(metrics::Rebuild::change);
        log::info(fmt::format("site={} undid void={} version={}", in_quotes(head.id), id, head.position + 1));
        return true;
      });
  return outcome;
}

}  // namespace headcount
