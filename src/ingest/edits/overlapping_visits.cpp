#include "ingest/edits/overlapping_visits.hpp"

#include <absl/container/flat_hash_map.h>

#include <set>

#include "counting/limits.hpp"
#include "counting/sessions.hpp"
#include "formats/files/visits.hpp"
#include "ingest/rebuild.hpp"

namespace headcount {
namespace {

/// Whose visit it is and where, and when it ends.
using VisitEnd = std::tuple<std::string, std::string, Instant>;

struct Overlapped {
  std::set<VisitEnd> ends;
  Window span{kNever, kMinTime};
};

Overlapped find_overlapped(Journal& journal, const SiteHead& head, Window span) {
  struct Open {
    Window time;
    bool has_session, uploaded;
  };
  absl::flat_hash_map<std::pair<std::string, std::string>, std::vector<Open>> open;
  Overlapped found;
  const Window searched{std::max<Instant>(kMinTime, span.from - kMaxStay), span.to};
  journal.scan(head, {searched, Among::people}, [&](const Event& event) {
    const std::optional<Instant> end = files::end_of_visit(event);
    if (!end || *end < span.from || std::get<Pass>(event.what).direction == Direction::out) return true;
    const Pass& pass = std::get<Pass>(event.what);
    const Open visit{
        {event.timestamp, *end}, !pass.session_id.empty(), !event.provenance.facts().upload.empty()};
    std::vector<Open>& others = open[{pass.id, event.zone_id}];
    // A scan is in order only to the minute.
    std::erase_if(others, [&](const Open& other) { return other.time.to < minute_of(event.timestamp); });
    for (const Open& other : others) {
      const auto& [first, last] = std::minmax(
          visit, other, [](const Open& one, const Open& two) { return one.time.to < two.time.to; });
      // A visit of no length at the start of another is the same one, exported as it began.
      const bool ends_within = first.time.to < last.time.to &&
                               (last.time.from < first.time.to || last.time.from == first.time.from);
      if (!ends_within || first.has_session || (!first.uploaded && !last.uploaded)) continue;
      found.ends.emplace(pass.id, event.zone_id, first.time.to);
      found.span = {std::min({found.span.from, first.time.from, last.time.from}),
                    std::max(found.span.to, first.time.to + kMoment)};
    }
    others.push_back(visit);
    return true;
  });
  return found;
}

}  // namespace

std::int64_t join_overlapping_visits(Writer& writer, Site& site, Window span) {
  Overlapped overlapped;
  Rewrite rewrite{.edit = [&](Event& event) {
    const std::optional<Instant> end = files::end_of_visit(event);
    auto* pass = std::get_if<Pass>(&event.what);
    if (!end || !pass->session_id.empty() || !overlapped.ends.contains({pass->id, event.zone_id, *end}))
      return false;
    pass->session_id = visit_session(*end);
    return true;
  }};
  const auto plan = [&](const SiteHead& head) -> std::optional<Recount> {
    overlapped = find_overlapped(writer.stores().journal, head, span);
    if (overlapped.ends.empty()) return std::nullopt;
    rewrite.scan = {overlapped.span, Among::people};
    return Recount{.rewrite = &rewrite, .distrust_from = overlapped.span.from};
  };
  rebuild(writer, site, plan,
          [&](SiteWriter& locked, const SiteHead&, const std::shared_ptr<MemoryState>& fresh) {
            if (fresh)
              locked.commit(EventEdit{rewrite}, {.fresh = fresh, .recount_from = overlapped.span.from});
            return true;
          });
  return std::ssize(overlapped.ends);
}

}  // namespace headcount
