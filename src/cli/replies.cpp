#include "cli/replies.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include "cli/exit_status.hpp"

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

int answer(const ServerFlags& flags, const json::value& document, std::string_view text, int status) {
  return flags.format == "json" ? answer(to_text(document) + '\n', status) : answer(text, status);
}

}  // namespace headcount
