#include "api/call.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "formats/csv.hpp"
#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "formats/ranges.hpp"
#include "formats/times.hpp"
#include "ingest/audit_entries.hpp"
#include "ingest/zone_limit.hpp"

namespace headcount {

http::Response response_to(const Problem& problem, json::object more) {
  static const std::map<std::string_view, int> statuses{
      {"foreign_origin", 403}, {"foreign_host", 403},     {"beyond_retention", 410}, {"forbidden", 403},
      {"bad_profile", 503},    {"not_found", 404},        {"no_room", 409},          {"card_conflict", 409},
      {"default_site", 409},   {"too_large", 413},        {"needs_websocket", 426},  {"unavailable", 503},
      {"would_delete", 409},   {"read_before", 409},      {"several_events", 409},   {"no_weekday", 409},
      {"zone_in_use", 409},    {"lesson_cancelled", 409}, {"lesson_not_open", 409},  {"code_expired", 409},
      {"not_in_class", 409},   {"has_phone", 409},        {"phone_taken", 409},      {"name_taken", 409},
      {"first_key", 409},      {"own_key", 409},          {"cursor_gone", 410}};
  const auto status = statuses.find(problem.code);
  return http::problem_response(status == statuses.end() ? 400 : status->second, problem, std::move(more));
}

std::shared_ptr<Site> Call::site() const {
  std::shared_ptr<Site> found = services.sites.find(arguments.front());
  if (found) return found;
  if (head_in_doubt)
    throw Refusal("unavailable", "this node has not heard of the site, and the database does not answer");
  throw Refusal("not_found", fmt::format("there is no site {}; a PUT of its settings creates it",
                                         in_quotes(arguments.front())));
}

HistoryReader Call::past() const {
  HistoryReader reader = site()->past(services.stores, head_in_doubt);
  reader.charge_to(lease);
  return reader;
}

void Call::audit(std::string_view action, const json::object& detail) const {
  AuditEntry entry = audit_entry(actor(), action, detail);
  entry.time = services.stores.now();
  if (!arguments.empty()) entry.site_id = arguments.front();
  services.stores.audit.add(entry);
}

std::string Call::media_type() const {
  const std::string_view header = request.header("Content-Type");
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(header.substr(0, header.find(';')))));
}

std::optional<std::string_view> Call::text(std::string_view name) const {
  for (const auto& [key, value] : target.query) {
    if (key == name && !value.empty()) return value;
  }
  return std::nullopt;
}

std::vector<std::string> Call::texts(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : target.query) {
    if (key == name && !value.empty()) values.push_back(value);
  }
  return values;
}

std::string Call::id(std::string_view name) const {
  std::string id = need(clean_id(text(name).value_or(""), name));
  if (name == "zone_id" && id.ends_with('*'))
    need(check_is_no_rule(id, site()->state()->head.rulebook->settings()));
  return id;
}

std::optional<Instant> Call::time(std::string_view name, const TimeZone& zone) const {
  if (!text(name)) return std::nullopt;
  std::string value(*text(name));
  // The + of an offset that was typed into a URL arrives as a space.
  constexpr std::size_t kDateLength = 10;
  if (const std::size_t space = value.find(' ', kDateLength + 1); space != std::string::npos)
    value[space] = '+';
  return need(parse_time(value, zone, name));
}

std::optional<Duration> Call::duration(std::string_view name) const {
  return text(name) ? std::optional(need(parse_duration(*text(name), name))) : std::nullopt;
}

bool Call::flag(std::string_view name) const {
  if (text(name)) return choice(name, {"false", "true"}) == 1U;
  // Its name alone says yes.
  return std::ranges::any_of(target.query, [&](const auto& pair) { return pair.first == name; });
}

std::optional<std::size_t> Call::choice(std::string_view name,
                                        std::initializer_list<std::string_view> choices) const {
  if (!text(name)) return std::nullopt;
  const auto* found = std::ranges::find(choices, *text(name));
  if (found != choices.end()) return found - choices.begin();
  throw Refusal("bad_value",
                fmt::format("{} must be one of: {}", name, fmt::join(choices.begin(), choices.end(), ", ")));
}

std::size_t Call::limit(std::size_t usual) const {
  constexpr std::int64_t kLargestPage = 10'000;
  if (text("limit")) return parse_whole(*text("limit"), "limit", 1, kLargestPage);
  return wants_csv() ? kWhole : usual;
}

SlicePolicy Call::slicing() const {
  SlicePolicy policy = services.stores.slicing;
  if (wants_csv()) policy.events = kWhole;
  return policy;
}

std::string Call::id_cursor() const {
  const std::string_view cursor = text("cursor").value_or("");
  std::string id;
  if (absl::WebSafeBase64Unescape(std::string(cursor.substr(0, cursor.find('.'))), &id) &&
      clean_id(id, "cursor"))
    return id;
  throw Refusal("bad_value", "cursor is not a next_cursor of this route");
}

json::value cursor_after(const std::string& id) { return text_or_null(absl::WebSafeBase64Escape(id)); }

Window Call::open_window(const TimeZone& zone) const {
  const Window window{time("from", zone).value_or(kMinTime), time("to", zone).value_or(kNever)};
  if (window.to < window.from) throw Refusal("bad_value", "from must not lie after to");
  return window;
}

Window Call::window(const SiteHead& site) const {
  if (text("range")) {
    if (text("from") || text("to")) throw Refusal("bad_value", "give range, or from and to, not both");
    return need(parse_range(*text("range"), site.clock, site.rulebook->timezone(), "range"));
  }
  Window window = open_window(site.rulebook->timezone());
  if (!text("to")) window.to = site.rulebook->period_at(site.clock).to;
  if (!text("from")) window.from = site.rulebook->period_at(std::min(site.clock, window.to - kMoment)).from;
  return window;
}

bool Call::wants_csv() const {
  return text("format") ? choice("format", {"json", "csv"}) == 1U
                        : request.header("Accept").starts_with("text/csv");
}

http::Response Call::listing(const json::object& document, std::string_view rows,
                             std::vector<std::string> columns) const {
  if (!wants_csv()) return http::json_response(document);
  CsvWriter csv(std::move(columns));
  for (const json::value& row : document.at(rows).as_array()) csv.add(row.as_object());
  http::Response response = csv_response(csv.take(), rows);
  // What a table has no place for.
  if (const json::value* pending = document.if_contains("pending"))
    response.headers.emplace_back("Headcount-Pending", to_text(*pending));
  if (const json::value* cursor = document.if_contains("next_cursor"); cursor && cursor->is_string()) {
    response.headers.emplace_back("Headcount-Next-Cursor", cursor->get_string());
  }
  return response;
}

http::Response csv_response(std::string text, std::string_view name) {
  return {200,
          "text/csv; charset=utf-8",
          std::move(text),
          {{"Content-Disposition", fmt::format("attachment; filename=\"{}.csv\"", name)}}};
}

std::int64_t parse_whole(std::string_view text, std::string_view name, std::int64_t least,
                         std::int64_t most) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc{} && end == text.end() && number >= least && number <= most) return number;
  throw Refusal("bad_value", fmt::format("{} must be a whole number from {} to {}", name, least, most));
}

json::object person_row(const std::string& person_id, const Roster& roster) {
  json::object row;
  row["person_id"] = person_id;
  row["name"] = text_or_null(roster.name_of(person_id));
  return row;
}

}  // namespace headcount
