// A swipe at a kiosk: a pass whose direction the server works out from where the person is.

#include <fmt/format.h>

#include <algorithm>

#include "api/routes.hpp"
#include "api/who.hpp"
#include "formats/event_json.hpp"
#include "formats/ids.hpp"
#include "history/attendance.hpp"

namespace headcount {
namespace {

/// A swipe that is older has waited somewhere, so history says where its person was at the time.
constexpr std::chrono::seconds kLongestSwipeDelay{5};

/// True for a card that nobody holds at `time`, because its holder's `until` has passed.
bool is_blocked_card(const Roster& roster, const Pass& pass, Instant time) {
  if (!pass.by_card || roster.holder_of(pass, time)) return false;
  return std::ranges::any_of(roster.holders_of(pass.id), [&](const std::string& person_id) {
    return std::ranges::any_of(roster.record_of(person_id)->cards, [&](const Card& card) {
      return card.card_id == pass.id && card.held.to <= time;
    });
  });
}

/// Returns the lessons that a swipe at `time`, or the one before it, can be for.
std::vector<Lesson> lessons_around(const Tables& tables, const SiteHead& site, const Member* member,
                                   Instant time) {
  if (!member || member->memberships.empty() || !site.rulebook->has_timetable()) return {};
  const Window window{time - std::chrono::hours{12}, time + std::chrono::hours{12}};
  return timetable_of(tables, site, window).lessons(window);
}

/// The innermost of the zone and those above it that holds more people than its capacity, or an empty id.
std::string zone_over_capacity(const Site::State& state, const std::string& zone_id) {
  const SiteSettings& settings = state.head.rulebook->settings();
  for (std::string_view id = zone_id; !id.empty(); id = settings.parent_of(id)) {
    const std::optional<std::int64_t> capacity = settings.capacity_of(id);
    if (capacity && state.live->count(id) > *capacity) return std::string(id);
  }
  return "";
}

/// Finds the direction with which an earlier try of the same swipe was stored. A retry must take that one:
/// judged afresh, it would sign its person out again.
class EarlierSwipe {
 public:
  /// Searches the journal up to `head`, which spares the writer that work.
  EarlierSwipe(Journal& journal, const SiteHead& head, const Event& swipe)
      : journal_(journal), swipe_(swipe) {
    search(head);
  }

  /// Reads what the journal has gained since, up to `head`.
  std::optional<Direction> direction_at(const SiteHead& head) {
    if (head.rewritten != searched_.rewritten || head.kept_from != searched_.kept_from) {
      search(head);
    } else {
      journal_.read_tail(head, searched_.position, [&](Position, std::span<const Event> tail) {
        for (const Event& stored : tail) compare(stored);
      });
    }
    return direction_;
  }

 private:
  void search(const SiteHead& head) {
    searched_ = head;
    Scan scan{.window = {swipe_.timestamp, swipe_.timestamp + kMoment},
              .mentioning = swipe_.event_id,
              .with_voided = true};
    if (swipe_.stamped) {
      scan.window = {head.clock - Duplicates::kStampedMemory, kNever};
      scan.among = Among::stamped_ids;
    }
    journal_.scan(head, scan, [&](const Event& stored) {
      compare(stored);
      return true;
    });
  }

  void compare(const Event& stored) {
    const auto* pass = std::get_if<Pass>(&stored.what);
    if (!pass || stored.event_id != swipe_.event_id) return;
    Event retry = swipe_;
    std::get<Pass>(retry.what).direction = pass->direction;
    if (fingerprint_of(retry) == fingerprint_of(stored)) direction_ = pass->direction;
  }

  Journal& journal_;
  const Event swipe_;
  SiteHead searched_;
  std::optional<Direction> direction_;
};

/// Reads the body as one pass, which goes `in` unless it or its device says otherwise.
Submission read_swipe(const Call& call, json::object fields) {
  if (id_in(fields, "event_id").empty() ||
      (id_in(fields, "person_id").empty() && id_in(fields, "card_id").empty()))
    throw Refusal("missing_field", "a swipe needs an event_id, and a person_id or card_id");
  if (fields.contains("expires_at") || fields.contains("ttl") || fields.contains("session_id"))
    throw Refusal("bad_value", "a swipe takes no expires_at, ttl or session_id; send such a pass to events");
  if (fields["direction"].is_null()) fields["direction"] = "in";
  Submission submission =
      need(read_submission(call.site(), to_text(fields), Framing::json, trace_id_of(call.request)));
  submission.actor = call.actor();
  return submission;
}

Answer post_swipe(Call& call) {
  const json::value body = call.body();
  if (!body.is_object()) throw Refusal("bad_value", "a swipe is one JSON object");
  Submission submission = read_swipe(call, body.get_object());
  Writer& writer = call.services.writer;
  if (submission.events.empty()) return response_of(need(writer.submit_and_wait(std::move(submission))));

  // Reading the body again under newer settings would lose the direction.
  const SharedRulebook rulebook = std::exchange(submission.read_under, nullptr);
  const std::shared_ptr<Site> site = submission.site;
  const Event swipe = submission.events.front();
  const Pass& pass = std::get<Pass>(swipe.what);
  const Instant now = call.services.stores.now();
  const Instant time = swipe.stamped ? now : swipe.timestamp;
  const DeviceSettings* device = rulebook->settings().device(swipe.device_id);
  const json::value* given = body.get_object().if_contains("direction");
  // A card that was just removed can still take its holder out.
  const PeopleQuery query{
      .zone_id = swipe.zone_id,
      .person_id = rulebook->roster().person_of({pass.id, Direction::out, pass.by_card}, time)};
  const Site::SharedState state = site->state();
  const Member* member = state->head.rulebook->roster().find(query.person_id);
  const std::vector<Lesson> lessons = lessons_around(call.services.stores, state->head, member, time);
  const auto direction_for = [&](const PeoplePage& inside) {
    if (inside.people.empty()) return Direction::in;
    const bool stays =
        member && is_swipe_for_next_lesson(lessons, *member, swipe.zone_id, time,
                                           inside.people.front().last_seen, rulebook->timezone());
    return stays ? Direction::in : Direction::out;
  };

  // A replay is too slow for the writer, so it is done here. The validator rejects a swipe from before
  // kept_from.
  std::optional<Direction> decided;
  if ((given && !given->is_null()) || (device && device->direction) || time <= state->head.kept_from) {
    decided = pass.direction;
  } else if (now - time > kLongestSwipeDelay || state->lags()) {
    decided = direction_for(who_is_inside(call, query, std::min(time, now) - kMoment).page);
  }
  EarlierSwipe earlier(call.services.stores.journal, state->head, swipe);

  return writer.run(*site, [&](SiteWriter& locked) {
    const std::optional<Direction> stored = earlier.direction_at(decided ? locked.head() : locked.settle());
    const Direction direction = stored    ? *stored
                                : decided ? *decided
                                          : direction_for(site->state()->live->people(query));
    std::get<Pass>(submission.events.front().what).direction = direction;
    if (!stored && is_blocked_card(rulebook->roster(), {pass.id, direction, pass.by_card}, time)) {
      submission.events.clear();
      submission.indexes.clear();
      submission.unreadable_from.push_back(swipe.device_id);
      submission.reject(0, {"blocked_card", fmt::format("card {} is no longer valid", in_quotes(pass.id))},
                        swipe.trace_id.view(), [&] { return to_text(body); });
    }
    const Receipt receipt = need(locked.commit(std::move(submission)));
    if (!receipt.rejected.empty()) return response_of(receipt);
    json::object reply = need(parse_json(response_of(receipt).body)).as_object();
    reply["direction"] = name_of(direction);
    reply["over_capacity"] = text_or_null(zone_over_capacity(*site->state(), swipe.zone_id));
    return http::json_response(std::move(reply));
  });
}

}  // namespace

Routes swipe_routes() {
  return {{"POST", "/v1/sites/{site}/swipe", Callers::senders, {}, Route::Runs::on_worker, post_swipe}};
}

}  // namespace headcount
