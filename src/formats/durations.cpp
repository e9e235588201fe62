#include "formats/durations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formats/ids.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  Duration length;
};

constexpr std::array<Unit, 7> kUnits{
    {{"w", 168h}, {"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}}};
constexpr Duration kLongest = std::chrono::years{100};

std::string_view take_while_in(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

Result<Duration> parse_duration(std::string_view text, std::string_view field) {
  Duration total{};
  std::string_view rest = text;
  do {
    const std::string_view digits = take_while_in(rest, "0123456789.");
    const auto* unit = std::ranges::find(kUnits, take_while_in(rest, "wdhmsu"), &Unit::name);
    take_while_in(rest, " ");
    double amount = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), amount);
    if (error != std::errc{} || end != digits.end() || unit == kUnits.end()) {
      return refuse("bad_duration",
                    fmt::format("{} {} is not a duration such as 90s, 2h30m or 7d", field, in_quotes(text)));
    }
    const double microseconds = amount * static_cast<double>(unit->length.count());
    if (microseconds > static_cast<double>((kLongest - total).count())) {
      return refuse("bad_duration", fmt::format("{} {} is longer than 100 years", field, in_quotes(text)));
    }
    total += Duration{std::llround(microseconds)};
  } while (!rest.empty());
  return total;
}

std::string format_duration(Duration duration) {
  std::string text;
  for (const Unit& unit : std::span(kUnits).subspan(1)) {
    if (duration >= unit.length) text += fmt::format("{}{}", duration / unit.length, unit.name);
    duration %= unit.length;
  }
  return text.empty() ? "0s" : text;
}

Result<Step> parse_step(std::string_view text, std::string_view field) {
  using enum Step::Unit;
  for (const auto& [name, unit] : {std::pair{"period", period},
                                   {"all", all},
                                   {"hour", hour},
                                   {"day", day},
                                   {"week", week},
                                   {"month", month}}) {
    if (text == name) return Step{unit};
  }
  if (const auto length = parse_duration(text, field); length && *length >= 1s)
    return Step{duration, *length};
  return refuse("bad_value",
                fmt::format("{} {} is not period, all, hour, day, week, month or a duration of at "
                            "least 1s, such as 15m",
                            field, in_quotes(text)));
}

}  // namespace headcount
