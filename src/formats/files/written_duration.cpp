#include "formats/files/written_duration.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

using namespace std::chrono_literals;

std::optional<Duration> unit_named(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, Duration>, 5> kUnits{
      {{"ms msec millis milliseconds 毫秒", 1ms},
       {"s sec secs second seconds seg segundo segundos sek sekunde sekunden seconde secondes 秒 秒钟", 1s},
       {"m min mins minute minutes minuto minutos minuten 分 分钟 分鐘", 1min},
       {"h hr hrs hour hours hora horas std stunde stunden heure heures 时 小时 小時", 1h},
       {"d day days dia dias día días tag tage jour jours 天", 24h}}};
  for (const auto& [names, unit] : kUnits) {
    if (is_among(word, names)) return unit;
  }
  return std::nullopt;
}

/// Takes a number off the text. It is small enough for any unit.
std::optional<double> take_amount(std::string_view& text) {
  const std::string_view written = text.substr(0, text.find_first_not_of("0123456789.,"));
  text.remove_prefix(written.size());
  std::string plain(written);
  // A comma before three digits may set thousands apart.
  if (const std::size_t comma = plain.find(','); comma != std::string::npos && plain.size() - comma != 4)
    plain[comma] = '.';
  double number = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  return error == std::errc{} && end == plain.data() + plain.size() ? std::optional(number) : std::nullopt;
}

std::optional<Duration> within_reason(double microseconds) {
  constexpr double kLongest = 1e17;
  return microseconds < kLongest ? std::optional(Duration{std::llround(microseconds)}) : std::nullopt;
}

double length_of(Duration unit) { return static_cast<double>(unit.count()); }

std::optional<Duration> scan_colons(std::string_view text, Duration unit) {
  constexpr std::array<Duration, 4> kUnits{24h, 1h, 1min, 1s};
  const auto parts = static_cast<std::size_t>(std::ranges::count(text, ':')) + 1;
  if (parts > kUnits.size() || (parts == 2 && unit != 1h && unit != 1min)) return std::nullopt;
  const std::size_t first = parts == 2 && unit == 1h ? 1 : kUnits.size() - parts;
  double sum = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::optional<double> amount = take_amount(text);
    if (!amount || (part + 1 < parts ? !text.starts_with(':') : !text.empty())) return std::nullopt;
    if (!text.empty()) text.remove_prefix(1);
    sum += *amount * length_of(kUnits.at(first + part));
  }
  return within_reason(sum);
}

}  // namespace

std::optional<Duration> scan_duration(std::string_view text, Duration unit) {
  constexpr std::size_t kLongestText = 80;
  if (text.empty() || text.size() > kLongestText) return std::nullopt;
  const std::string plain = folded(text);
  std::string_view rest = plain;
  if (const std::size_t space = rest.find(' '); rest.find(':') != std::string_view::npos) {
    const std::optional<Duration> named =
        space == std::string_view::npos ? unit : unit_named(rest.substr(space + 1));
    return named ? scan_colons(rest.substr(0, space), *named) : std::nullopt;
  }
  double sum = 0;
  for (Duration before{}; !rest.empty();) {
    const std::optional<double> amount = take_amount(rest);
    const std::string_view word = rest.substr(0, rest.find_first_of("0123456789"));
    rest.remove_prefix(word.size());
    // As in 1h30.
    const std::optional<Duration> bare = before == 0s   ? unit
                                         : before == 1h ? std::optional<Duration>(1min)
                                                        : std::nullopt;
    const std::optional<Duration> named = word.empty() ? bare : unit_named(key_of(word));
    if (!amount || !named) return std::nullopt;
    sum += *amount * length_of(before = *named);
  }
  return within_reason(sum);
}

std::optional<Duration> unit_in(std::string_view heading) {
  const std::string words = joined_words(heading, ' ');
  // In "h:mm" and "mm:ss", the first part decides.
  for (const std::string_view word : split(words, " ")) {
    if (word == "hh" || word.ends_with("hours")) return 1h;
    if (word == "mm" || word.ends_with("minutes") || word.ends_with("mins") || word == "durationmin")
      return 1min;
    if (word.ends_with("seconds")) return 1s;
    if (const std::optional<Duration> unit = unit_named(word)) return unit;
  }
  return std::nullopt;
}

}  // namespace headcount::files
