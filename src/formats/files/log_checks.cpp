#include "formats/files/log_checks.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/files/questions.hpp"
#include "formats/files/time_cells.hpp"
#include "formats/files/words.hpp"
#include "formats/files/written_duration.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

using enum Field;

bool is_guessed(const Columns& columns, Field field) { return columns.has(field) && !columns.given(field); }
std::string_view heading_of(const Columns& columns, Field field) {
  return columns.header()[columns.column_of(field)];
}
Doubt doubt(std::string message, Question question) {
  return {{"ambiguous", std::move(message)}, std::move(question)};
}

Answer column_is(const Section& section, Field field, std::size_t column, std::string_view what) {
  const std::vector<std::string_view> cells = section.sample(column);
  const std::string example = cells.empty() ? "" : fmt::format(" (such as {})", in_quotes(cells.front()));
  return {fmt::format("{}{} {}", column_name(section, column), example, what),
          {map_flag(section, field, column)}};
}

std::optional<Doubt> check_rivals(const Section& section) {
  for (const auto& [field, other] : section.rivals) {
    if (!is_guessed(section.columns, field)) continue;
    const std::string what = fmt::format("is the {}", name_of(field));
    return Doubt{rivalry(section, field, other),
                 {column_is(section, field, section.columns.column_of(field), what),
                  column_is(section, field, other, what)}};
  }
  return std::nullopt;
}

/// Taking a date for the whole time would put every row at midnight.
std::optional<Doubt> check_time_of_day(const Section& section) {
  const Columns& columns = section.columns;
  if (!is_guessed(columns, timestamp)) return std::nullopt;
  const auto mostly = [&](std::size_t column, bool dated) {
    const std::vector<std::string_view> cells = section.sample(column);
    const auto fitting = std::ranges::count_if(cells, [&](std::string_view cell) {
      const std::optional<WrittenTime> time = scan_time(cell);
      return time && (dated ? !time->clock : time->clock.has_value());
    });
    return 2 * fitting > std::ssize(cells);
  };
  const std::size_t dates = columns.column_of(timestamp);
  if (!mostly(dates, true)) return std::nullopt;
  for (std::size_t column = 0; column < section.width(); ++column) {
    if (mostly(column, false)) {
      Section timeless = section;
      timeless.columns.drop({timestamp});
      for (std::size_t other = column + 1; other < section.width(); ++other) {
        if (!mostly(other, false)) continue;
        return doubt(
            fmt::format("{} holds only dates, and several columns hold times; add --map timestamp=COLUMN",
                        column_name(section, dates)),
            ask_for_time(timeless));
      }
      return doubt(fmt::format("{} holds only dates, and {} may hold their times; if so add --map "
                               "timestamp={}, and if not --map timestamp={}",
                               in_quotes(columns.header()[dates]), in_quotes(columns.header()[column]),
                               column + 1, dates + 1),
                   ask_for_time(timeless));
    }
    if (!is_among(name_key(columns.header()[column]), "hour hourday hourofday 小时 hora stunde heure"))
      continue;
    const std::string joined = fmt::format("timestamp={{{}}} {{{}}}:00", dates + 1, column + 1);
    return doubt(fmt::format("the date and the hour are apart; add --map '{}'", joined),
                 {{"", {{"map", joined}}}});
  }
  return std::nullopt;
}

/// "ID" often numbers the rows, and would make a new person of each.
std::optional<Doubt> check_row_numbers(const Section& section) {
  const Columns& columns = section.columns;
  const auto rank = [](std::string_view heading) {
    return log_synonyms(person_id).rank_of(name_key(heading));
  };
  if (!is_guessed(columns, person_id) || rank(heading_of(columns, person_id)) != rank("id"))
    return std::nullopt;
  const auto repeats = [&](std::size_t column) {
    const std::vector<std::string_view> cells = section.sample(column);
    return absl::flat_hash_set<std::string>(cells.begin(), cells.end()).size() < cells.size();
  };
  const std::size_t ids = columns.column_of(person_id);
  if (repeats(ids)) return std::nullopt;
  for (std::size_t column = 0; column < section.width(); ++column) {
    if (!rank(columns.header()[column]) || !repeats(column)) continue;
    return doubt(
        fmt::format("{} differs on every row while {} repeats, so it may only number the "
                    "rows; choose with --map person_id={} or --map person_id={}",
                    in_quotes(columns.header()[ids]), in_quotes(columns.header()[column]), ids + 1,
                    column + 1),
        {column_is(section, person_id, column, "says who"), column_is(section, person_id, ids, "says who")});
  }
  return std::nullopt;
}

/// Turnstiles head their running totals "Entries".
std::optional<Doubt> check_running_totals(const Section& section) {
  const Columns& columns = section.columns;
  Answer totals{"the numbers are running totals"}, crossings{"the numbers count each row's crossings"};
  std::string message;
  for (const auto& [field, total] : {std::pair(in, in_total), std::pair(out, out_total)}) {
    if (!is_guessed(columns, field)) continue;
    const std::size_t column = columns.column_of(field);
    totals.flags.push_back(map_flag(section, total, column));
    crossings.flags.push_back(map_flag(section, field, column));
    if (!message.empty() || heading_of(columns, field) == name_of(field) ||
        !is_running_total(section, column))
      continue;
    message = fmt::format(
        "{0} looks like a running total; if so add --map {1}_total={2}, and if "
        "it counts the crossings of each row --map {1}={2}",
        in_quotes(heading_of(columns, field)), name_of(field), column + 1);
  }
  return message.empty() ? std::nullopt : std::optional(doubt(message, {totals, crossings}));
}

/// "45" and "1:30" do not say what they count.
std::optional<Doubt> check_unit(const Section& section) {
  const Columns& columns = section.columns;
  const std::optional<std::size_t> column = columns.only_column(duration);
  if (!column || unit_in(columns.header()[*column])) return std::nullopt;
  const auto is_unclear = [&](std::string_view cell) {
    using namespace std::chrono_literals;
    return columns.given(duration) ? !scan_duration(cell, 1s) && scan_duration(cell, 1h)
                                   : scan_duration(cell, 1s) != scan_duration(cell, 1h);
  };
  if (name_key(columns.header()[*column]) == "acctsessiontime" ||
      std::ranges::none_of(section.sample(*column), is_unclear))
    return std::nullopt;
  return doubt(fmt::format("{} names no unit; add one, as in --map 'duration={{{}}} min'",
                           column_name(section, *column), *column + 1),
               columns.given(duration) ? Question{} : ask_for_unit(section, *column));
}

/// A row's count or running total.
struct Level {
  Instant time;
  std::int64_t number;
  Row row;
};

/// Whether the levels are several series that run side by side, one for each value of the column.
bool parts_series(std::span<const Level> levels, std::size_t column) {
  std::map<std::string_view, const Level*> last;
  double merged = 0, apart = 0;
  std::size_t switches = 0, ties = 0, own_ties = 0;
  bool mirrors_level = true;
  for (std::size_t at = 0; at < levels.size(); ++at) {
    const Level& level = levels[at];
    const auto distance = [&](const Level& other) {
      return std::abs(static_cast<double>(level.number) - static_cast<double>(other.number));
    };
    mirrors_level &= whole_number(level.row[column]) == level.number;
    if (const Level* own = std::exchange(last[level.row[column]], &level)) {
      apart += distance(*own);
      own_ties += own->time == level.time ? 1 : 0;
    }
    if (at == 0) continue;
    merged += distance(levels[at - 1]);
    if (levels[at - 1].row[column] == level.row[column]) continue;
    ++switches;
    ties += levels[at - 1].time == level.time ? 1 : 0;
  }
  if (mirrors_level || last.size() < 2 || 4 * switches < levels.size()) return false;
  if (4 * ties >= levels.size() && own_ties < ties)
    return 2 * last.size() <= levels.size() || ties + 1 == levels.size();
  return 2 * last.size() <= levels.size() && merged > 2 * apart;
}

/// Each count replaces the last, so the counts of several places must not meet in one zone.
std::optional<Doubt> check_places(const Section& section, const SiteSettings& settings) {
  constexpr std::size_t kMostRows = 50'000;
  const Columns& columns = section.columns;
  const Field field = columns.has(count) ? count : columns.has(in_total) ? in_total : out_total;
  const Field place = field == count ? zone_id : device_id;
  if (!columns.has(field) || columns.has(place) || columns.sensors() > 1) return std::nullopt;
  TimeCells times(section, std::nullopt, {});
  std::vector<Level> levels;
  Values values;
  for (std::size_t index = section.first_row; index < std::min(section.end(), section.first_row + kMostRows);
       ++index) {
    const Row row = (*section.table)[index];
    if (!columns.read(row, values)) continue;
    const DeviceSettings* device = settings.device(std::string(values[device_id]));
    const std::optional<std::int64_t> number = whole_number(values[field]);
    if (!number || (device && !device->zone_id.empty())) continue;
    const Result<std::optional<Instant>> time = times.read(values, timestamp);
    if (!time && time.error().code == "ambiguous") return std::nullopt;  // That is asked first.
    if (time && *time) levels.push_back({**time, *number, row});
  }
  std::ranges::stable_sort(levels, {}, &Level::time);

  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < section.width(); ++column) {
    const bool spare = !columns.reads(column) || columns.only_column(device_id) == column ||
                       columns.only_column(zone_id) == column;
    // A share or a temperature that goes with the count is no place.
    const auto is_figure = [](std::string_view cell) {
      return cell.ends_with('%') || (is_digit(cell[0]) && cell.find('.') != std::string_view::npos &&
                                     std::ranges::count(cell, '.') == 1);
    };
    if (spare && std::ranges::none_of(section.sample(column), is_figure) && parts_series(levels, column))
      found.push_back(column);
  }
  if (field != count) {
    const Answer one{"each zone has one counter", {{"set", "device_id=counter"}}};
    return doubt(
        "running totals need a device; add --map device_id=COLUMN, or --set device_id=NAME if each zone has "
        "one counter",
        {found.empty() ? one : column_is(section, device_id, found.front(), "names the counter")});
  }
  if (found.empty()) return std::nullopt;
  const auto is_text = [&](std::size_t column) { return !whole_number(levels.front().row[column]); };
  const std::size_t column =
      std::ranges::any_of(found, is_text) ? *std::ranges::find_if(found, is_text) : found.front();
  Question question{{fmt::format("the numbers are the people inside each {}", column_name(section, column)),
                     {map_flag(section, zone_id, column)}}};
  std::string message = fmt::format(
      "{} seems to tell several places apart, whose counts would overwrite each other; add --map zone_id={}, "
      "or "
      "--set zone_id=main if they are one place",
      column_name(section, column), column + 1);
  if (is_guessed(columns, count) && name_key(heading_of(columns, count)) == "count") {
    question.insert(question.begin(),
                    column_is(section, in, columns.column_of(count), "counts those who passed a sensor"));
    if (!columns.has(device_id)) question.front().flags.push_back(map_flag(section, device_id, column));
    message += fmt::format(", or --map in={} if they count entries", columns.column_of(count) + 1);
  }
  return doubt(message, question);
}

}  // namespace

std::optional<Doubt> first_doubt(const Section& section, const SiteSettings& settings) {
  for (const auto check :
       {check_time_of_day, check_row_numbers, check_running_totals, check_rivals, check_unit}) {
    if (std::optional<Doubt> found = check(section)) return found;
  }
  return check_places(section, settings);
}

}  // namespace headcount::files
