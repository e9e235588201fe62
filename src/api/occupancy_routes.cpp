// How many are here, and who: now, at a past moment, and as it changes.

#include <absl/cleanup/cleanup.h>
#include "api/routes.hpp"
#include "api/who.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"
#include "history/moments.hpp"
#include "history/trace.hpp"

namespace headcount {
namespace {

/// The whole document first, and then only the zones that differ from what this reader last got.
class OccupancyFeed final : public http::Feed {
 public:
  OccupancyFeed(const Stores& stores, std::shared_ptr<Site> site, std::string zone_id)
      : stores_(stores), site_(std::move(site)), zone_id_(std::move(zone_id)) {
    ++site_->watchers();
  }
  ~OccupancyFeed() override {
    --site_->watchers();
    site_->stop_waiting(this);
  }

  Next next(std::function<void()> wake) override {
    const Site::SharedState state = site_->state();
    if (state->deleted) return {.ended = true};
    // With very many zones a message takes long to make, so it comes less often.
    const Steady::time_point began = Steady::now();
    if (began < rest_until_) return {.ask_again = true};
    const absl::Cleanup rest = [&] {
      rest_until_ = began + (zones_.size() > 5'000 ? 20 : 0) * (Steady::now() - began);
    };
    Occupancy occupancy = site_->occupancy(zone_id_, stores_.now());

    const bool lively = std::exchange(seen_, state).lock() != state;
    const std::tuple totals(occupancy.count, occupancy.identified, occupancy.stale, occupancy.silent,
                            occupancy.heads);
    if (std::exchange(totals_, totals) == totals && occupancy.zones == zones_) {
      // Or each commit to other zones would wake every idle reader.
      if (lively) return {.ask_again = true};
      site_->wait_for_change(this, state, std::move(wake));
      return {};
    }

    const std::vector<ZoneCount> before = std::exchange(zones_, occupancy.zones);
    absl::flat_hash_map<std::string_view, const ZoneCount*> gone;
    for (const ZoneCount& zone : before) gone.emplace(zone.zone_id, &zone);
    std::erase_if(occupancy.zones, [&](const ZoneCount& zone) {
      const auto known = gone.extract(zone.zone_id);
      return known && *known.mapped() == zone;
    });
    std::vector<std::string> removed;
    removed.reserve(gone.size());
    for (const auto& [zone_id, zone] : gone) removed.emplace_back(zone_id);
    return {to_json_text(occupancy, site_->id(), state->head.rulebook->timezone(), removed)};
  }

 private:
  const Stores& stores_;
  std::shared_ptr<Site> site_;
  std::string zone_id_;
  Steady::time_point rest_until_;
  std::weak_ptr<const Site::State> seen_;
  std::vector<ZoneCount> zones_;
  std::optional<std::tuple<std::int64_t, std::int64_t, bool, bool, Heads>> totals_;
};

Answer live(Call& call) {
  const std::shared_ptr<Site> site = call.site();
  if (!call.request.websocket)
    throw Refusal("needs_websocket", "this route is a WebSocket; for a single answer, GET occupancy");
  return http::Response{
      .feed = guarded(std::make_shared<OccupancyFeed>(call.services.stores, site, call.id("zone_id")), call)};
}

Answer occupancy(Call& call) {
  const std::shared_ptr<Site> site = call.site();
  const TimeZone zone = site->state()->head.rulebook->timezone();
  Occupancy occupancy;
  if (const std::optional<Instant> at = call.time("at", zone)) {
    HistoryReader past = call.past();
    occupancy = occupancy_at(past, call.id("zone_id"), *at);
  } else {
    occupancy = site->occupancy(call.id("zone_id"), call.services.stores.now());
  }
  std::string text = to_json_text(occupancy, site->id(), zone);
  if (!call.wants_csv()) return http::Response{200, "application/json", std::move(text) + '\n'};
  std::vector<std::string> columns{"zone_id",  "parent_id", "name", "count", "identified",
                                   "capacity", "silent",    "low",  "high",  "counted"};
  if (occupancy.past) columns.emplace_back("as_shown");
  return call.listing(need(parse_json(text)).as_object(), "zones", std::move(columns));
}

std::optional<Instant> last_seen(const Call& call, const PeopleQuery& query, const PeoplePage& inside,
                                 std::optional<Instant> at) {
  if (query.person_id.empty()) throw Refusal("missing_field", "last_seen needs a person_id");
  if (!inside.people.empty()) return inside.people.front().last_seen;
  HistoryReader past = call.past();
  return last_sighting(past, query.person_id, query.zone_id, at ? *at + kMoment : kNever);
}

Answer people(Call& call) {
  const Site::SharedState state = call.site()->state();
  const Rulebook& rulebook = *state->head.rulebook;
  const PeopleQuery query{.zone_id = call.id("zone_id"),
                          .person_id = call.id("person_id"),
                          .after = call.id_cursor(),
                          .limit = call.limit(1000)};
  const std::optional<Instant> at = call.time("at", rulebook.timezone());
  const std::string_view cursor = call.text("cursor").value_or("");
  std::string listing(cursor.substr(std::min(cursor.find('.'), cursor.size())));
  auto [page, stale] = who_is_inside(call, query, at, &listing);
  json::value next_cursor = cursor_after(page.more ? page.people.back().person_id : "");
  if (page.more) next_cursor.as_string() += listing;
  std::vector<std::string> columns{"person_id", "name", "zone_id", "last_seen"};
  std::vector<Instant> entries;
  if (call.flag("entered")) {
    HistoryReader past = call.past();
    entries = entry_times(past, page.people, at.value_or(past.site().clock));
    columns.emplace_back("entered_at");
  }

  if (!at && !state->fault) call.services.presence.update_last_seen(*call.site(), page.people);

  json::array rows;
  for (const Presence& person : page.people) {
    json::object row = person_row(person.person_id, rulebook.roster());
    row["zone_id"] = person.zone_id;
    row["last_seen"] = format_time(person.last_seen, rulebook.timezone());
    if (!entries.empty()) row["entered_at"] = format_time(entries[rows.size()], rulebook.timezone());
    rows.emplace_back(std::move(row));
  }

  json::object document{
      {"people", std::move(rows)}, {"next_cursor", std::move(next_cursor)}, {"stale", stale}};
  if (call.flag("last_seen"))
    document["last_seen"] = time_or_null(last_seen(call, query, page, at), rulebook.timezone());
  return call.listing(document, "people", std::move(columns));
}

}  // namespace

Routes occupancy_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/sites/{site}/occupancy", viewers, {"zone_id", "at", "format"}, at_once, occupancy},
          {"GET",
           "/v1/sites/{site}/people",
           staff,
           {"zone_id", "person_id", "at", "entered", "last_seen", "limit", "cursor", "format"},
           on_worker,
           people},
          {"GET", "/v1/sites/{site}/live", viewers, {"zone_id"}, at_once, live}};
}

}  // namespace headcount
