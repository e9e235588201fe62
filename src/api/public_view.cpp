#include "api/public_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "api/outlook_rows.hpp"
#include "formats/html.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

struct Words {
  std::string_view language;
  std::array<std::string_view, 4> levels;  ///< By Level.
  std::string_view closed, of_capacity, quieter, busier, ahead;
};

constexpr std::array kWords{Words{"en",
                                  {"unknown", "quiet", "busy", "full"},
                                  "closed",
                                  "{} of {}",
                                  "Quieter after {}",
                                  "Busier after {}",
                                  "The next hours"},
                            Words{"zh-Hans",
                                  {"未知", "空闲", "繁忙", "已满"},
                                  "已关闭",
                                  "{} / {}",
                                  "{} 后人较少",
                                  "{} 后人较多",
                                  "未来几小时"}};

/// By Level. Each has enough contrast with white.
constexpr std::array<std::string_view, 4> kColours{"#566170", "#1a7f45", "#9a5b00", "#c2372c"};

constexpr std::string_view kStyle = R"css(:root{color-scheme:light dark}
body{margin:0;padding:12px 16px;font:16px/1.4 system-ui,sans-serif;background:Canvas;color:CanvasText}
h1{margin:0;font-size:1rem;overflow-wrap:anywhere}p{margin:4px 0}
.now{font-size:1.75rem;font-weight:650}.level{padding:2px 12px;border-radius:99px;color:#fff;font-size:1.1rem;vertical-align:middle}
ol{display:flex;gap:3px;max-width:420px;margin:8px 0 0;padding:0;list-style:none}
li{flex:1;display:flex;flex-direction:column;justify-content:end;height:64px;font-size:.7rem;text-align:center}
li span{border-radius:3px 3px 0 0})css";

template <class T>
const T& by_level(const std::array<T, 4>& items, Level level) {
  return items.at(static_cast<std::size_t>(level));
}

bool has_count(const PublicView& view) { return view.shows_count && view.level != Level::unknown; }

std::string count_text(const PublicView& view, const Words& words) {
  if (!has_count(view)) return "";
  return view.capacity ? fmt::format(fmt::runtime(words.of_capacity), view.heads.count, *view.capacity)
                       : std::to_string(view.heads.count);
}

bool shows_closed(const PublicView& view) { return view.is_open() == false && view.level != Level::unknown; }

std::string_view state_text(const PublicView& view, const Words& words) {
  return shows_closed(view) ? words.closed : by_level(words.levels, view.level);
}

std::string_view colour_of(const PublicView& view) {
  return by_level(kColours, shows_closed(view) ? Level::unknown : view.level);
}

std::string clock_text(Instant time, const PublicView& view) {
  return format_time(time, view.time_zone).substr(11, 5);
}

std::string bars(const PublicView& view, const Words& words) {
  constexpr std::size_t kHoursShown = 12;
  const auto hours = std::span(view.outlook->hours).first(std::min(view.outlook->hours.size(), kHoursShown));
  double highest = view.capacity ? static_cast<double>(*view.capacity) : view.outlook->usual_peak;
  for (const Outlook::Hour& hour : hours)
    highest = std::max(highest, hour.expectation.value_or(Expectation{}).expected);
  std::string items;
  for (const Outlook::Hour& hour : hours) {
    if (!hour.expectation) break;
    const bool closed = view.is_open_in(hour.window) == false;
    const Level level = closed ? Level::unknown : view.level_in(hour);
    const double share = view.shows_count ? hour.expectation->expected / std::max(highest, 1.0)
                                          : static_cast<double>(level) / 3;
    const std::string time = clock_text(hour.window.from, view);
    items += fmt::format(
        R"(<li><span role="img" aria-label="{0} {1}" title="{0} {1}" style="height:{2:.0f}px;background:{3}"></span>{4}</li>)",
        time, closed ? words.closed : by_level(words.levels, level), 2 + 44 * share,
        by_level(kColours, level), time.substr(0, 2));
  }
  return items.empty() ? "" : fmt::format(R"(<ol aria-label="{}">{}</ol>)", words.ahead, items);
}

/// About how wide the text is in the badge's font, with its margins. A character of three bytes or more is
/// wide.
std::size_t width_of(std::string_view text) {
  std::size_t width = 14;
  for (const unsigned char byte : text) width += byte >= 0xE0 ? 12 : byte >= 0x80 && byte < 0xC0 ? 0 : 7;
  return width;
}

}  // namespace

json::object public_document(const PublicView& view) {
  json::object document{{"site_id", view.site_id},
                        {"zone_id", view.zone_id},
                        {"name", text_or_null(view.name)},
                        {"timestamp", format_time(view.time, view.time_zone)},
                        {"level", name_of(view.level)},
                        {"open", view.is_open() ? json::value(*view.is_open()) : json::value()}};
  if (view.shows_count) {
    for (const auto& [key, value] :
         {std::pair{"count", view.heads.count}, {"low", view.heads.low}, {"high", view.heads.high}})
      document[key] = has_count(view) ? json::value(value) : json::value();
    document["capacity"] = view.capacity ? json::value(*view.capacity) : json::value();
  }
  document["next"] = turn_or_null(*view.outlook, view.time_zone);
  json::array& hours = document["forecast"].emplace_array();
  for (const Outlook::Hour& hour : view.outlook->hours) {
    json::object row = outlook_row(hour, view.time_zone);
    for (const char* number : {"expected", "low", "high"}) {
      if (!view.shows_count) row.erase(number);
    }
    row["level"] = name_of(view.level_in(hour));
    const std::optional<bool> open = view.is_open_in(hour.window);
    row["open"] = open ? json::value(*open) : json::value();
    hours.emplace_back(std::move(row));
  }
  return document;
}

std::string public_page(const PublicView& view, Language language) {
  const Words& words = kWords.at(static_cast<std::size_t>(language));
  const std::optional<Outlook::Turn>& turn = view.outlook->turn;
  const bool known = view.level != Level::unknown;
  const std::string trend =
      known && turn && !shows_closed(view) && view.is_open_in({turn->from, turn->from + kMoment}) != false
          ? "<p>" +
                fmt::format(fmt::runtime(turn->quieter ? words.quieter : words.busier),
                            clock_text(turn->from, view)) +
                "</p>"
          : "";
  return fmt::format(R"(<!doctype html>
<html lang="{0}"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>{1}</title><style>{2}</style>
<main><h1>{1}</h1><p class="now">{3} <span class="level" style="background:{4}">{5}</span></p>{6}{7}</main></html>
)",
                     words.language, html_text(view.name.empty() ? view.zone_id : view.name), kStyle,
                     count_text(view, words), colour_of(view), state_text(view, words), trend,
                     known ? bars(view, words) : "");
}

std::string public_badge(const PublicView& view, Language language) {
  const Words& words = kWords.at(static_cast<std::size_t>(language));
  const std::string& name = view.name.empty() ? view.zone_id : view.name;
  const std::string state = has_count(view) && !shows_closed(view)
                                ? fmt::format("{} · {}", count_text(view, words), state_text(view, words))
                                : std::string(state_text(view, words));
  const std::size_t left = width_of(name), right = width_of(state);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="22" role="img" aria-label="{1}: {2}"><title>{1}: {2}</title>)"
      R"(<rect width="{3}" height="22" fill="#2b3440"/><rect x="{3}" width="{4}" height="22" fill="{5}"/>)"
      R"(<g fill="#fff" font-family="system-ui,sans-serif" font-size="12" text-anchor="middle">)"
      R"(<text x="{6}" y="15">{1}</text><text x="{7}" y="15">{2}</text></g></svg>)"
      "\n",
      left + right, html_text(name), state, left, right, colour_of(view), left / 2, left + right / 2);
}

}  // namespace headcount
