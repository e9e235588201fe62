#include "formats/files/log_rows.hpp"
#include "formats/ids.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <stop_token>
#include <thread>

namespace headcount::files {
namespace {

constexpr std::size_t kLeastRowsForThread = 20'000;
constexpr std::size_t kMostThreads = 8;

bool is_title(const Row& row, const RowRules& rules) {
  return row.size() > 0 &&
         std::ranges::any_of(rules.titles, [&](const Row& title) { return title.same_cells(row); });
}

Result<void> add(const Event& event, Place place, const RowRules& rules, LogRows& rows) {
  if (auto timely = check_times(event, rules.now, kMaxFileLead); !timely) return timely;
  const Section& section = rules.section;
  const bool visit = section.columns.has(Field::start);
  if (visit && std::get<Pass>(event.what).expires_at > rules.now + kMaxFileLead) {
    return refuse("ahead_of_clock",
                  fmt::format("end is more than {} hours ahead of the clock", kMaxFileLead.count()));
  }
  // A sensor's event in JSON is what the sensor sent, and there an exact repeat is a retry.
  const bool once = !event.event_id.empty() || (section.table->format() == Table::Format::json &&
                                                event.from_sensor() && !rules.kind.anonymous);
  using enum EventQueue::Seq;
  const bool to_number =
      !visit && !rules.kind.alternate && !rules.kind.punches && !section.columns.has(Field::seq);
  rows.zones.add(event.zone_id);
  if (const auto* pass = std::get_if<Pass>(&event.what)) rows.people.add(pass->id);
  rows.events.add(event, place, to_number ? (once ? numbered_once : numbered) : kept);
  return {};
}

/// Adds the row's one event, or one for each of its sensors.
Result<void> add_row(const Row& row, Values& values, RowEvents& events, const RowRules& rules,
                     LogRows& rows) {
  const Columns& columns = rules.section.columns;
  Result<void> result;
  for (std::size_t sensor = 0; sensor < columns.sensors(); ++sensor) {
    if (!columns.read_sensor(row, sensor, values)) continue;
    const Result<Event> event = events.event_of_row(row, values);
    Result<void> added = event ? add(*event, {rules.source, row.line()}, rules, rows) : refuse(event.error());
    if (!added && result) result = std::move(added);
  }
  return result;
}

/// Whether the row is to be left out, though no flag says so.
bool is_no_pass(const Row& row, const Values& values, RefusedRows& refused, const Columns& columns,
                LogRows& rows) {
  if (const std::optional<std::size_t> column = refused.column_marking(row)) {
    if (++rows.refused == 1)
      rows.first_refusal =
          fmt::format("{} in {}", in_quotes(row[*column]), in_quotes(columns.header()[*column]));
    return true;
  }
  const bool absent = columns.has(Field::start) && values[Field::start].empty() &&
                      values[Field::end].empty() && row.filled() > 1;
  rows.absent += absent ? 1 : 0;
  return absent;
}

Result<LogRows> read_run(const RowRules& rules, std::size_t first, std::size_t end,
                         const std::stop_token& unwanted) {
  const Section& section = rules.section;
  RowEvents events = rules.events;
  RefusedRows refused = rules.refused;
  Values values;
  LogRows rows;
  // The first run takes in the others.
  rows.events.reserve((first == section.first_row ? section.end() : end) - first);
  for (std::size_t index = first; index < end && !unwanted.stop_requested(); ++index) {
    const Row row = (*section.table)[index];
    const Result<void> split = section.columns.read(row, values);
    const bool timed = split && has_time_digits(values);
    if (!timed) rows.next = rules.section_at(index);
    if (rows.next) break;
    if (!timed && is_title(row, rules)) continue;
    const bool voided = split && absl::EqualsIgnoreCase(std::string(values[Field::voided]), "true");
    if (voided || (row.size() > 0 && !section.columns.keeps(row)) ||
        (split && is_no_pass(row, values, refused, section.columns, rows))) {
      rows.skipped += is_title(row, rules) ? 0 : 1;
      continue;
    }
    const Place place{rules.source, row.line()};
    Result<void> added = section.check_shape(row);
    if (added) added = split;
    if (added) added = add_row(row, values, events, rules, rows);
    rows.counted += added ? 1 : 0;
    if (added) continue;
    if (added.error().code == "ambiguous") return refuse(added.error());
    if (!is_title(row, rules)) rows.rejected.emplace_back(place, std::move(added.error()));
  }
  rows.used_main_zone = events.used_main_zone();
  rows.overnight_visits = events.overnight_visits();
  rows.stand_in_rows = events.stand_in_rows();
  return rows;
}

void append(LogRows& rows, LogRows later) {
  rows.events.append(std::move(later.events));
  rows.counted += later.counted;
  rows.skipped += later.skipped;
  rows.refused += later.refused;
  rows.absent += later.absent;
  if (rows.first_refusal.empty()) rows.first_refusal = std::move(later.first_refusal);
  rows.stand_in_rows += later.stand_in_rows;
  std::ranges::move(later.rejected, std::back_inserter(rows.rejected));
  rows.zones.add(later.zones);
  rows.people.add(later.people);
  rows.used_main_zone |= later.used_main_zone;
  rows.overnight_visits += later.overnight_visits;
  rows.next = std::move(later.next);
}

}  // namespace

Result<LogRows> read_rows(const RowRules& rules) {
  const std::size_t first = rules.section.first_row;
  const std::size_t count = std::min(rules.section.end() - first, rules.most_rows);
  const std::size_t cores = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, kMostThreads);
  const std::size_t runs = std::clamp<std::size_t>(count / kLeastRowsForThread, 1, cores);
  const auto start_of = [&](std::size_t run) { return first + count * run / runs; };

  // A later run is read on the guess that no earlier one meets another header.
  std::stop_source unwanted;
  std::vector<std::future<Result<LogRows>>> later;
  for (std::size_t run = 1; run < runs; ++run) {
    later.push_back(std::async(std::launch::async, read_run, std::cref(rules), start_of(run),
                               start_of(run + 1), unwanted.get_token()));
  }
  Result<LogRows> rows = read_run(rules, first, start_of(1), {});
  for (auto run = later.begin(); run != later.end() && rows && !rows->next; ++run) {
    Result<LogRows> more = run->get();
    if (more) {
      append(*rows, *std::move(more));
    } else {
      rows = std::move(more);
    }
  }
  unwanted.request_stop();
  return rows;
}

}  // namespace headcount::files
