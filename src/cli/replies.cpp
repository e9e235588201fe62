#include "cli/replies.hpp"

#include <absl/strings/match.h>
#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/exit_status.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

const json::value& member_of(const json::value& row, std::string_view key) {
  static const json::value none;
  const json::value* member = row.is_object() ? row.get_object().if_contains(key) : nullptr;
  return member ? *member : none;
}

}  // namespace

std::string with_query(std::string route, Parameters parameters) {
  for (const auto& [name, value] : parameters) {
    if (value.empty()) continue;
    const std::unique_ptr<char, decltype(&curl_free)> escaped(curl_easy_escape(nullptr, value.c_str(), 0),
                                                              curl_free);
    route += fmt::format("{}{}={}", route.find('?') == std::string::npos ? '?' : '&', name, escaped.get());
  }
  return route;
}

Result<json::object> all_pages(SiteClient& client, const std::string& route, std::string_view key,
                               std::size_t most) {
  constexpr std::size_t kLargestPage = 10'000;
  json::array rows;
  for (std::string cursor;;) {
    const std::string limit = std::to_string(std::min(kLargestPage, most - rows.size()));
    Result<json::object> page = client.call("GET", with_query(route, {{"limit", limit}, {"cursor", cursor}}));
    if (!page) return page;
    const json::value reply = *page;
    rows.insert(rows.end(), rows_in(reply, key).begin(), rows_in(reply, key).end());
    cursor = text_in(reply, "next_cursor");
    if (!cursor.empty() && rows.size() < most) continue;
    (*page)[key] = std::move(rows);
    return page;
  }
}

std::string text_in(const json::value& row, std::string_view key) {
  const json::value& member = member_of(row, key);
  if (member.is_null()) return "";
  return member.is_string() ? std::string(member.get_string()) : to_text(member);
}

bool flag_in(const json::value& row, std::string_view key) { return text_in(row, key) == "true"; }

const json::array& rows_in(const json::value& reply, std::string_view key) {
  static const json::array none;
  const json::value& member = member_of(reply, key);
  return member.is_array() ? member.get_array() : none;
}

std::string time_in(const json::value& row, std::string_view key) {
  const std::string time = text_in(row, key);
  return time.size() < 19 ? time : time.substr(0, 10) + ' ' + time.substr(11, 8);
}

Result<std::string> dated(SiteClient& client, const std::string& time) {
  const Result<TimeOfDay> clock = parse_time_of_day(time, "time");
  if (!clock) return time;
  return client.call("GET", "/occupancy").map([&](const json::value& now) {
    return fmt::format("{} {}", text_in(now, "timestamp").substr(0, 10), format_time_of_day(*clock));
  });
}

Result<std::string> person_named(SiteClient& client, const std::string& name) {
  const Result<json::value> roster = client.call("GET", "/roster");
  if (!roster) return refuse(roster.error());
  const std::string wanted = clean_id(name, "name").value_or(name);
  std::vector<std::string> ids;
  for (const json::value& person : rows_in(*roster, "people")) {
    if (!wanted.empty() && absl::EqualsIgnoreCase(text_in(person, "name"), wanted))
      ids.push_back(text_in(person, "person_id"));
  }
  if (ids.size() > 1)
    return refuse("bad_value", fmt::format("several people are called {}; give one of their ids: {}",
                                           in_quotes(name), fmt::join(ids, ", ")));
  return ids.empty() ? "" : ids.front();
}

void warn_of_unknown_zone(SiteClient& client, const std::string& zone_id) {
  if (zone_id.empty()) return;
  const Result<json::value> site = client.call("GET", "/occupancy");
  if (!site) return;
  const std::string wanted = clean_id(zone_id, "zone").value_or(zone_id);
  for (const json::value& zone : rows_in(*site, "zones")) {
    if (text_in(zone, "zone_id") == wanted) return;
  }
  fmt::print(stderr, "headcount: the site lists no zone {} now; `headcount status` shows the ids\n",
             in_quotes(zone_id));
}

int answer(const ServerFlags& flags, const json::value& document, std::string_view text, int status) {
  return flags.format == "json" ? answer(to_text(document) + '\n', status) : answer(text, status);
}

}  // namespace headcount
