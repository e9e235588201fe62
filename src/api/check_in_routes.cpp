// Checking in by phone. The teacher's screen shows a token that names the lesson, and a cookie tells whose
// phone scanned it. A phone that is not bound yet gets a second token, good for it alone, while its pupil
// types their id.

#include <fmt/format.h>

#include "api/access/tokens.hpp"
#include "api/lesson_choice.hpp"
#include "api/links.hpp"
#include "api/routes.hpp"
#include "base/secrets.hpp"
#include "formats/loose_spelling.hpp"
#include "formats/times.hpp"
#include "history/attendance.hpp"

namespace headcount {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view kPurpose = "check-in";
constexpr std::string_view kPhoneCookie = "headcount_phone";
constexpr chrono::seconds kCodeLasts{20};
constexpr chrono::minutes kTimeToType{3};
/// Browsers keep no cookie for longer. Each scan renews it.
constexpr chrono::days kPhoneLasts{400};

Window check_in_window(const Lesson& lesson) {
  return {lesson.time.from - lesson.rules->early, lesson.time.to};
}

Answer make_code(Call& call) {
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const Lesson lesson =
      LessonFinder(call, site).find(call.arguments[1], need(parse_date(call.arguments[2], "date")));
  require_held(lesson);
  const TimeZone& zone = site.rulebook->timezone();
  if (const Window open = check_in_window(lesson); !open.contains(site.clock)) {
    throw Refusal("lesson_not_open",
                  fmt::format("pupils can check in only from {} to {}", format_local_time(open.from, zone),
                              format_local_time(open.to, zone)));
  }
  const auto expires = chrono::floor<chrono::seconds>(site.clock) + kCodeLasts;
  const std::string code =
      Tokens(*site.rulebook, kPurpose)
          .sign({{"class", lesson.class_id}, {"date", format_date(lesson.date)}}, expires);
  json::object reply = scannable_link(
      fmt::format("{}/#/{}/check-in?code={}", dashboard_url(call), http::percent_encoded(site.id), code),
      expires, zone);
  reply["code"] = code;
  return http::json_response(reply);
}

/// Finds a pupil of the lesson by their id, in any letter case and with or without leading zeros.
const Member* pupil_named(const std::string& typed, const Lesson& lesson, const Roster& roster) {
  if (const Member* exact = roster.find(typed)) return exact;
  const Member* found = nullptr;
  const std::string spelling = loose_spelling(typed);
  for (const Member& member : roster.members()) {
    if (!lesson.expects(member) || loose_spelling(member.person_id) != spelling) continue;
    if (found) return nullptr;
    found = &member;
  }
  return found;
}

/// Returns the phone's pupil, after binding it to `typed` if it has none. Null if neither is known.
const Member* pupil_of_phone(const Call& call, const SiteHead& site, const Lesson& lesson,
                             const std::string& phone, const std::string& typed, Instant scanned) {
  const MarkStore& store = call.services.stores.marks;
  const Roster& roster = site.rulebook->roster();
  const Member* owner = roster.find(store.owner_of_phone(site.key, phone));
  if (!owner && typed.empty()) return nullptr;
  const Member* pupil = typed.empty() ? owner : pupil_named(typed, lesson, roster);
  if (owner && pupil != owner)
    throw Refusal("phone_taken", "this phone checks in another pupil; the teacher can have it forgotten");
  if (!pupil || !lesson.expects(*pupil))
    throw Refusal("not_in_class", "that pupil is not expected at this lesson");
  if (!owner && !store.bind_phone(site, pupil->person_id, phone, scanned) &&
      store.owner_of_phone(site.key, phone) != pupil->person_id)
    throw Refusal("has_phone", "that pupil checks in with another phone; the teacher can have it forgotten");
  return pupil;
}

Answer check_in(Call& call) {
  std::string code, typed;
  need(read_fields(call.body(), "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "code") return store(code, read_text(value, path));
    if (key == "person_id") return store(typed, read_id(value, path));
    return unknown_field(path, "code and person_id");
  }));
  if (code.empty()) throw Refusal("missing_field", "a check-in needs the code that was scanned");
  // Someone with no key does not learn which sites there are.
  const Problem forged{"bad_token", "that is not a check-in code of this site"};
  if (!call.services.sites.find(call.arguments.front())) throw Refusal(forged);
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const Tokens tokens(*site.rulebook, kPurpose);
  Result<json::object> claims = tokens.read(code, site.clock);
  if (!claims && claims.error().code == "bad_token") throw Refusal(forged);

  std::string secret = cookie_of(call.request, kPhoneCookie);
  if (secret.empty() || !std::ranges::all_of(secret, absl::ascii_isalnum)) secret = new_secret("");
  const std::string phone = hash_of(secret);
  const bool asked_before = claims && claims->contains("phone");
  if (!claims || (asked_before && !same_secret(id_in(*claims, "phone"), phone)))
    throw Refusal("code_expired",
                  "that code is too old, or this browser keeps no cookies; scan the screen again");
  const Instant scanned =
      asked_before ? Instant{Duration{claims->at("scanned").to_number<std::int64_t>()}} : site.clock;
  const Lesson lesson = LessonFinder(call, site)
                            .find(id_in(*claims, "class"), need(read_date(claims->at("date"), "date")), true);
  require_held(lesson);

  const Member* pupil = pupil_of_phone(call, site, lesson, phone, typed, scanned);
  json::object reply{{"checked_in", pupil != nullptr},
                     {"class", lesson.class_id},
                     {"class_name", text_or_null(lesson.latest->name)},
                     {"date", format_date(lesson.date)}};
  Instant time = scanned;
  if (pupil) {
    time =
        call.services.stores.marks.check_in(site, {lesson.class_id, lesson.date, pupil->person_id, scanned});
    reply.insert({{"person_id", pupil->person_id},
                  {"name", text_or_null(pupil->name)},
                  {"late", time > lesson.time.from + lesson.rules->grace}});
  } else {
    claims->insert({{"phone", phone}, {"scanned", scanned.time_since_epoch().count()}});
    reply["code"] = tokens.sign(*claims, chrono::floor<chrono::seconds>(scanned) + kTimeToType);
  }
  reply["time"] = format_time(time, site.rulebook->timezone());
  http::Response response = http::json_response(reply);
  set_cookie(response, call.request, kPhoneCookie, secret, kPhoneLasts);
  return response;
}

bool teaches(const std::string& teacher, const Member& pupil, const SiteHead& site) {
  const Date today = site.rulebook->timezone().date_of(site.clock);
  return std::ranges::any_of(site.rulebook->settings().classes, [&](const auto& entry) {
    return pupil.is_in(entry.second.group, site.clock) && entry.second.is_taught_by(teacher, today);
  });
}

Answer forget_phone(Call& call) {
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const Member* pupil = site.rulebook->roster().find(call.arguments[1]);
  if (!call.teacher().empty() && (!pupil || !teaches(call.teacher(), *pupil, site)))
    throw Refusal("forbidden", "a teacher can forget only the phones of their own pupils");
  if (!pupil) throw Refusal("not_found", "that person is not on the roster");
  // The phone may be a classmate's. If the pupil is there, they can scan again.
  const Window around{site.clock - chrono::days{1}, site.clock + chrono::days{1}};
  std::vector<Lesson> open = timetable_of(call.services.stores, site, around).lessons(around);
  std::erase_if(open, [&](const Lesson& lesson) {
    return !check_in_window(lesson).contains(site.clock) || !lesson.expects(*pupil);
  });
  call.services.stores.marks.forget_phone(site.key, pupil->person_id, open);
  call.audit("phone_forgotten");
  return http::Response{204};
}

}  // namespace

Routes check_in_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"POST", "/v1/sites/{site}/lessons/{class}/{date}/code", teachers, {"url"}, on_worker, make_code},
          {"POST", "/v1/sites/{site}/check-ins", anyone, {}, on_worker, despite_erasures<check_in>},
          {"DELETE", "/v1/sites/{site}/phones/{person_id}", teachers, {}, on_worker, forget_phone}};
}

}  // namespace headcount
