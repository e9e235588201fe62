#include "formats/files/timetable_sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "formats/class_json.hpp"
#include "formats/durations.hpp"
#include "formats/files/dated_lessons.hpp"
#include "formats/files/lesson_cells.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/time_cells.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount::files {
namespace {

bool has_date_and_clock(std::string_view cell) {
  const std::optional<WrittenTime> time = scan_time(cell);
  return time && time->date && time->clock;
}

bool any_start(const Section& section, bool (*test)(std::string_view)) {
  const std::optional<std::size_t> column = section.columns.only_column(Field::start);
  return column ? std::ranges::any_of(section.sample(*column), test) : section.columns.given(Field::start);
}

/// Decides what the headings that have two meanings stand for.
void settle_lesson_columns(Section& section) {
  Columns& columns = section.columns;
  const std::optional<std::size_t> day = columns.only_column(Field::date);
  if (day && day == columns.only_column(Field::days))
    columns.drop({section.sample(*day).empty() ? Field::date : Field::days});
  for (const auto& [winner, loser] : {std::pair{Field::group, Field::name},
                                      {Field::start, Field::from},
                                      {Field::end, Field::last_day},
                                      {Field::end, Field::until}}) {
    const std::optional<std::size_t> column = columns.only_column(winner);
    if (column && column == columns.only_column(loser)) columns.drop({loser});
  }
  // A calendar's own CSV has a start date and an end date for each lesson.
  const std::optional<std::size_t> first = columns.only_column(Field::from);
  const std::optional<std::size_t> last = columns.only_column(Field::last_day);
  if (!columns.has(Field::days) && !columns.has(Field::date) && columns.has(Field::start) && first && last &&
      section.sample(*first) == section.sample(*last)) {
    columns.drop({Field::from});
    columns.assign(Field::date, *first);
  }
}

/// Returns the fields that a new class needs and that no column gives.
std::vector<Field> lacking_lesson_fields(const Section& section, bool has_group) {
  const Columns& columns = section.columns;
  std::vector<Field> lacking;
  if (!columns.has(Field::group) && !has_group) lacking.push_back(Field::group);
  if (!columns.has(Field::zone_id)) lacking.push_back(Field::zone_id);
  if (!columns.has(Field::days) && !columns.has(Field::date) && !any_start(section, has_date_and_clock))
    lacking.push_back(Field::days);
  if (!columns.has(Field::start)) lacking.push_back(Field::start);
  if (!columns.has(Field::end) && !any_start(section, is_time_range)) lacking.push_back(Field::end);
  return lacking;
}

/// A row needs only what finds its class: an id, or a group and a time. What a new class lacks is refused
/// later.
Result<void> check_lesson_columns(const Section& section, bool has_group) {
  const Columns& columns = section.columns;
  const std::vector<Field> lacking = lacking_lesson_fields(section, has_group);
  const auto lacks = [&](Field field) { return std::ranges::count(lacking, field) > 0; };
  const bool has_times = !lacks(Field::start) && !lacks(Field::end);
  const bool has_slot = has_times && !lacks(Field::group) && !lacks(Field::days);
  const bool edits_by_id = columns.has(Field::id) && !columns.has(Field::date) &&
                           columns.header().filled() > 1 &&
                           (has_times || (!columns.has(Field::start) && !columns.has(Field::end)));
  if (has_slot || edits_by_id) return {};
  return refuse(no_timetable_columns(lacking));
}

/// An unknown heading may stand over dates or weeks, without which a class would have too many lessons.
void warn_of_unread_columns(const Section& section, std::vector<TimetableWarning>& warnings) {
  const std::vector<std::string> headings = section.headings();
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::string& heading = headings[column];
    if (heading.empty() || section.columns.reads(column) || section.sample(column).empty() ||
        std::ranges::count(warnings, heading, &TimetableWarning::subject) > 0)
      continue;
    warnings.push_back({"skipped", heading, fmt::format("the column {} is not read", in_quotes(heading))});
    if (warnings.size() >= kMaxNamedColumns) return;
  }
}

/// A bare number is minutes.
Result<void> read_minutes(std::string_view cell, std::string_view field, Duration& duration) {
  if (cell.empty()) return {};
  std::string text = folded(cell);
  std::erase(text, ' ');
  const std::size_t unit = text.find("min");
  if (unit != std::string::npos) text.resize(unit + 1);
  if (const auto minutes = whole_number(text)) text = fmt::format("{}m", *minutes);
  return store(duration, parse_duration(text, field));
}

class LessonRows {
 public:
  LessonRows(const Section& section, const ListOptions& options, std::optional<DateOrder> order,
             SiteNames& names, std::vector<ListedClass>& weekly, std::vector<DatedLesson>& dated)
      : section_(section),
        columns_(section.columns),
        options_(options),
        times_(section, order, names.timezone),
        names_(names),
        weekly_(weekly),
        dated_(dated) {
    const std::optional<std::size_t> days = columns_.only_column(Field::days);
    monday_is_one_ = days && numbers_days_from_monday(columns_.header()[*days]);
  }

  Result<void> read() {
    return section_.each_row([&](const Row& row, const Values& values) { return add(row, values); })
        .and_then([&] { return check_cycles(); });
  }

 private:
  Result<void> add(const Row& row, const Values& values) {
    ListedClass listed{.place = section_.place_of(row)};
    std::optional<Date> date;
    std::vector<std::string> groups;
    Result<void> read =
        read_date_of(values,
                     has_date_and_clock(values[Field::start]) && values[Field::date].empty() ? Field::start
                                                                                             : Field::date,
                     date)
            .and_then([&] { return date ? check_weekday(values, *date) : read_recurrence(values, listed); })
            .and_then([&] { return read_times(values, listed); })
            .and_then([&] { return read_details(values, listed); })
            .and_then([&] { return store(groups, groups_of(values)); });
    if (!read) return read;
    // Without a column, --group is only the group of the classes that are new.
    listed.has[Field::group] = columns_.has(Field::group);
    for (const std::string& group : groups) {
      ListedClass& added = date ? dated_.emplace_back(listed, *date).details : weekly_.emplace_back(listed);
      added.settings.group = group;
      if (date) added.id.clear();
      if (!added.id.empty() && groups.size() > 1) added.id += '-' + group;
    }
    if (weekly_.size() + dated_.size() > kMaxSingleLessons) return refuse(too_many_single_lessons());
    return {};
  }

  Result<void> read_date_of(const Values& values, Field field, std::optional<Date>& date) {
    const std::string_view cell = values[field];
    if (const std::optional<WrittenTime> time = scan_time(cell); !cell.empty() && (!time || !time->date))
      return refuse("bad_time",
                    fmt::format("{} {} is not a date such as 2026-03-14", name_of(field), in_quotes(cell)));
    return times_.read(values, field).map([&](std::optional<Instant> time) {
      if (time) date = names_.timezone.date_of(*time);
    });
  }

  Result<void> check_weekday(const Values& values, Date date) const {
    const auto days = read_weekdays(values[Field::days], monday_is_one_);
    if (!days || *days == std::vector{std::chrono::weekday{date}}) return {};
    return refuse("bad_value",
                  fmt::format("{} is no {}; a row with a date is one lesson, and the first day of a "
                              "weekly one needs the heading \"First day\"",
                              format_date(date), in_quotes(values[Field::days])));
  }

  Result<void> read_times(const Values& values, ListedClass& listed) {
    if (!columns_.has(Field::start)) return {};
    listed.has[Field::start] = true;
    // A time with an offset is converted to the site's clock.
    std::array<std::string, 2> cells;
    for (const Field field : {Field::start, Field::end}) {
      std::string& cell = cells.at(field == Field::start ? 0 : 1) = values[field];
      if (!has_date_and_clock(cell)) continue;
      const Result<std::optional<Instant>> time = times_.read(values, field);
      if (!time) return refuse(time.error());
      cell = format_time(time->value_or(kMinTime), names_.timezone);
    }
    return read_lesson_times(cells[0], cells[1]).map([&](LessonTimes times) {
      listed.settings.start = times.start;
      listed.settings.end = times.end;
    });
  }

  Result<void> read_recurrence(const Values& values, ListedClass& listed) {
    ClassSettings& weekly = listed.settings;
    listed.has[Field::days] = columns_.has(Field::days);
    listed.has[Field::from] = columns_.has(Field::from);
    listed.has[Field::until] = columns_.has(Field::until) || columns_.has(Field::last_day);
    listed.has[Field::every] = columns_.has(Field::every) || columns_.has(Field::week);
    if (listed.has[Field::days]) {
      if (auto read = store(weekly.days, read_weekdays(values[Field::days], monday_is_one_)); !read)
        return read;
    } else if (columns_.has(Field::date) || !columns_.has(Field::id)) {
      return refuse("missing_field", "the lesson has no date and no weekday");
    }
    std::optional<Date> from, until, last;
    Result<void> read = read_date_of(values, Field::from, from)
                            .and_then([&] { return read_date_of(values, Field::until, until); })
                            .and_then([&] { return read_date_of(values, Field::last_day, last); });
    if (!read) return read;
    if (last && until && *last + std::chrono::days{1} != *until)
      return refuse("bad_value", "the last day and until disagree; until is the first day without the class");
    weekly.from = from.value_or(kMinDate);
    weekly.until = last ? *last + std::chrono::days{1} : until.value_or(kMaxDate);
    if (weekly.until <= weekly.from) {
      return refuse("bad_value",
                    last ? "the last day lies before the first day"
                         : "until must lie after the first day; it is the first day without the class");
    }
    return read_cycle(values, listed);
  }

  Result<void> read_cycle(const Values& values, ListedClass& listed) {
    ClassSettings& weekly = listed.settings;
    const Result<std::optional<int>> week = read_week_of_cycle(values[Field::week]);
    const Result<std::optional<std::chrono::weeks>> every = read_week_interval(values[Field::every]);
    if (!week || !every) return refuse(week ? every.error() : week.error());
    const std::optional<int> place = *week;
    weekly.every = every->value_or(std::chrono::weeks{place ? 2 : 1});
    if (!place) return {};
    if (*place >= weekly.every.count() || weekly.every.count() == 1) {
      return refuse("bad_value",
                    fmt::format("week {} needs a longer cycle; give its weeks in a column \"Every\"",
                                in_quotes(values[Field::week])));
    }
    if (weekly.from == kMinDate) {
      return refuse(
          columns_.has(Field::from) ? "missing_field" : "no_header",
          fmt::format("week {} needs a first day, which lies in week A; add a column \"First day\", or "
                      "--map from=COLUMN",
                      in_quotes(values[Field::week])));
    }
    (*place == 0 ? first_weeks_ : later_weeks_).try_emplace(week_of(weekly.from), listed.place);
    if (*place > 0) weekly.from = week_of(weekly.from) + std::chrono::weeks{*place};
    if (weekly.from < weekly.until) return {};
    return refuse("bad_value",
                  fmt::format("week {} starts after the last day", in_quotes(values[Field::week])));
  }

  /// Rows of week B whose first day is already a week later would fall into week A.
  Result<void> check_cycles() const {
    for (const auto& [week, place] : later_weeks_) {
      if (first_weeks_.contains(week) || !first_weeks_.contains(week - std::chrono::weeks{1})) continue;
      return refuse("bad_value",
                    place + ": give week B the same first day as week A; it starts a week later by itself");
    }
    return {};
  }

  Result<void> read_details(const Values& values, ListedClass& listed) {
    ClassSettings& weekly = listed.settings;
    for (const Field field :
         {Field::name, Field::zone_id, Field::teacher, Field::grace, Field::early, Field::evidence})
      listed.has[field] = columns_.has(field);
    if (listed.has[Field::zone_id] && values[Field::zone_id].empty())
      return refuse("missing_field", "the room is empty");
    if (!values[Field::evidence].empty()) {
      const json::value word(folded(values[Field::evidence]));
      if (auto read = store(weekly.evidence, read_choice<Evidence>(word, "evidence", kEvidenceNames)); !read)
        return read;
    }
    return store(listed.id, id_of_cell(values[Field::id], "id"))
        .and_then([&] { return store(weekly.name, names_.subjects.id_of(values[Field::name])); })
        .and_then([&] { return store(weekly.zone_id, names_.zones.id_of(values[Field::zone_id])); })
        .and_then([&] { return store(weekly.teacher, names_.teachers.id_of(values[Field::teacher])); })
        .and_then([&] { return read_minutes(values[Field::grace], "grace", weekly.grace); })
        .and_then([&] { return read_minutes(values[Field::early], "early", weekly.early); });
  }

  /// Returns one empty group if the file has no groups.
  Result<std::vector<std::string>> groups_of(const Values& values) {
    const std::string_view cell = values[Field::group];
    Result<std::vector<std::string>> groups =
        names_.groups.knows(cell) ? std::vector{std::string(cell)} : items_of(cell, "group");
    if (!groups) return groups;
    if (groups->empty() && options_.group.empty() && columns_.has(Field::group))
      return refuse("missing_field", "the group is empty; fill it in, or add --group");
    if (groups->empty()) groups->push_back(options_.group);
    for (std::string& group : *groups) {
      if (auto found = store(group, names_.groups.id_of(group)); !found) return refuse(found.error());
    }
    return groups;
  }

  const Section& section_;
  const Columns& columns_;
  const ListOptions& options_;
  TimeCells times_;
  SiteNames& names_;
  std::vector<ListedClass>& weekly_;
  std::vector<DatedLesson>& dated_;
  bool monday_is_one_ = false;
  /// The weeks of the first days of week A's rows and of the other weeks' rows, each with one row's place.
  std::map<Date, std::string> first_weeks_, later_weeks_;
};

}  // namespace

Problem no_timetable_columns(std::span<const Field> fields) {
  std::vector<std::string_view> nouns;
  std::string flags;
  for (const Field field : fields) {
    nouns.push_back(field == Field::zone_id ? "room" : (field == Field::days ? "weekday" : name_of(field)));
    flags += fmt::format(" --map {}=COLUMN", name_of(field));
  }
  const bool needs_group = std::ranges::count(fields, Field::group) > 0;
  return {"no_header", fmt::format("no column gives each lesson's {}; add{}{}", fmt::join(nouns, ", "), flags,
                                   needs_group ? ", or --group for the group of all rows" : "")};
}

Result<ListedTimetable> read_timetable_sheets(std::string_view bytes, const ListOptions& options,
                                              SiteNames& names, MissingColumns& missing) {
  const Result<Mapping> mapping = Mapping::of({.map = options.map}, timetable_vocabulary());
  if (!mapping) return refuse(mapping.error());
  const Result<std::optional<DateOrder>> order = parse_date_order(options.date_order);
  if (!order) return refuse(order.error());
  const bool has_group = !options.group.empty();
  const HeaderFinder finder(*mapping, timetable_vocabulary(), [&](Section& section) {
    settle_lesson_columns(section);
    return check_lesson_columns(section, has_group);
  });
  const Result<std::vector<Table>> tables =
      read_tables(bytes, options.encoding, [&](std::string_view cell) { return finder.knows(cell); });
  if (!tables) return refuse(tables.error());

  ListedTimetable timetable;
  std::vector<TimetableWarning> passed_over;
  std::vector<DatedLesson> dated;
  for (const Table& table : *tables) {
    const Result<Section> section = finder.first_section(table);
    if (!section && section.error().code != "no_header") return refuse(section.error());
    if (!section) {
      passed_over.push_back({"skipped", table.sheet(), section.error().message});
      continue;
    }
    if (timetable.headings.empty()) timetable.headings = section->headings();
    warn_of_unread_columns(*section, timetable.skipped);
    const Result<void> read = LessonRows(*section, options, *order, names, timetable.classes, dated).read();
    if (!read && read.error().code == "no_header") missing = {{"from"}, section->headings()};
    if (!read) return refuse(read.error());
  }
  if (passed_over.size() == tables->size()) {
    missing = finder.missing_in(
        tables->front(), [&](const Section& section) { return lacking_lesson_fields(section, has_group); });
    return refuse("no_header", passed_over.front().message);
  }
  for (const auto& [code, sheet, cause] : passed_over)
    timetable.skipped.push_back(
        {code, sheet, fmt::format("the sheet {} is left out: {}", in_quotes(sheet), cause)});
  return fold_lessons(std::move(dated), timetable.classes).map([&] { return std::move(timetable); });
}

}  // namespace headcount::files
