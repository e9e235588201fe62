#include "cli/report_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/reading_flags.hpp"
#include "cli/report_labels.hpp"
#include "cli/text_table.hpp"
#include "formats/figures_json.hpp"

namespace headcount {
namespace {

using Cells = std::vector<std::string>;

/// A figure that has a column when any bucket has some of it.
struct FigureColumn {
  std::string_view title;
  std::int64_t Figures::* figure;
  std::string_view meaning;
  bool fault = false;
};

constexpr std::array kFigureColumns{
    FigureColumn{"People", &Figures::unique, "different people who were inside"},
    FigureColumn{"Entries", &Figures::entries},
    FigureColumn{"Exits", &Figures::exits},
    FigureColumn{"Sensor in", &Figures::sensor_in},
    FigureColumn{"Sensor out", &Figures::sensor_out},
    FigureColumn{"Expired", &Figures::expired, "stays that timed out, with no exit on record", true},
    FigureColumn{"Unmatched", &Figures::unmatched_exits, "exits with no entry before them", true},
    FigureColumn{"Flagged", &Figures::flagged, "steps of a running total that were too large to believe",
                 true}};

bool is_quiet(const Figures& figures) {
  return figures.peak == 0 && figures.coverage() == 1 &&
         std::ranges::all_of(kFigureColumns,
                             [&](const FigureColumn& column) { return figures.*column.figure == 0; });
}

std::string figures_table(const Findings& findings) {
  const std::vector<Bucket>& buckets = findings.report.buckets;
  std::vector<TextTable::Column> titles{{"Period"}, {"Zone"}, {"Peak", true}, {"Peak at"}, {"Average", true}};
  std::vector<FigureColumn> shown;
  std::string key;
  for (const FigureColumn& column : kFigureColumns) {
    if (std::ranges::none_of(buckets, [&](const Bucket& one) { return one.figures.*column.figure != 0; }))
      continue;
    shown.push_back(column);
    titles.push_back({std::string(column.title), true});
    if (!column.meaning.empty()) key += fmt::format("{}: {}.\n", column.title, column.meaning);
  }
  const bool gaps =
      std::ranges::any_of(buckets, [](const Bucket& one) { return one.figures.coverage() < 1; });
  if (gaps) titles.push_back({"Coverage", true});
  for (const std::string& line : findings.caveats()) key += line + '\n';
  // With one zone, the site's rows would only repeat its rows.
  const auto sites = std::ranges::count_if(buckets, [](const Bucket& one) { return one.subject.id.empty(); });
  const bool one_zone = std::ssize(buckets) == 2 * sites;

  TextTable table(titles);
  std::optional<Window> labelled;
  std::size_t quiet = 0;
  for (const Bucket& bucket : buckets) {
    if (one_zone && bucket.subject.id.empty()) continue;
    const Figures& figures = bucket.figures;
    if (is_quiet(figures)) {
      ++quiet;
      continue;
    }
    const std::string period = label_of(bucket.window, findings.zone);
    const std::string peak_at = short_time(bucket.peak_at(), findings.zone).substr(0, 16);
    const bool one_day =
        short_time(bucket.window.to - kMoment, findings.zone).starts_with(period.substr(0, 10));
    Cells cells{std::exchange(labelled, bucket.window) == bucket.window ? "" : period,
                label_of(bucket.subject.id, findings.settings), std::to_string(figures.peak),
                figures.peak == 0 ? "" : peak_at.substr(one_day ? 11 : 0),
                fmt::format("{:.1f}", bucket.average())};
    if (findings.only_adds_up(bucket.subject.id)) cells = {cells[0], cells[1], "-", "", "-"};
    for (const FigureColumn& column : shown) cells.push_back(std::to_string(figures.*column.figure));
    if (gaps) cells.push_back(percent_of(figures.coverage()));
    table.add(std::move(cells));
  }
  if (!labelled) return "Nobody was counted in this window.\n";
  if (buckets.front().figures.estimated) key += "The number of people is an estimate.\n";
  if (std::ranges::none_of(shown, &FigureColumn::fault))
    key += "No unmatched exits, expired stays or flagged steps.\n";
  if (quiet > 0)
    key += fmt::format("Not shown: {} with nobody inside and no movement.\n", counted(quiet, "line"));
  return fmt::format("{}\n{}", table.text(), key);
}

std::string occupancy_table(const Occupancy& occupancy, const Findings& findings) {
  const bool estimated = has_estimates(occupancy);
  std::vector<TextTable::Column> titles{
      {"At " + short_time(occupancy.timestamp, findings.zone)}, {"Inside", true}, {"Identified", true}};
  if (estimated) titles.insert(titles.end(), {{"Likely", true}, {"As shown then", true}, {"Counted", true}});
  TextTable table(titles);
  const auto add = [&](const std::string& zone_id, const auto& counts) {
    Cells cells{label_of(zone_id, findings.settings), std::to_string(counts.count),
                std::to_string(counts.identified)};
    if (estimated)
      cells.insert(cells.end(), {range_of(counts.heads), std::to_string(counts.heads.as_shown),
                                 std::to_string(counts.heads.counted)});
    if (estimated && findings.only_adds_up(zone_id)) cells[1] = cells[3] = cells[4] = "-";
    table.add(std::move(cells));
  };
  add("", occupancy);
  for (const ZoneCount& zone : occupancy.zones) add(zone.zone_id, zone);
  return table.text();
}

}  // namespace

bool Findings::only_adds_up(const std::string& zone_id) const {
  if (const auto own = report.sees_exits.find(zone_id); own != report.sees_exits.end()) return !own->second;
  return std::ranges::any_of(report.sees_exits, [&](const auto& sensor) {
    if (sensor.second) return false;
    // The nearest sensor above it has the last word.
    for (std::string above = sensor.first; !above.empty();) {
      above = settings.parent_of(above);
      if (above == zone_id) return true;
      if (report.sees_exits.contains(above)) break;
    }
    return false;
  });
}

std::vector<std::string> Findings::caveats() const {
  std::vector<std::string> lines;
  if (std::ranges::any_of(report.sees_exits, [](const auto& sensor) { return !sensor.second; }))
    lines.emplace_back(
        "Where a sensor counts only entries, nobody knows how many were inside at once, so that is left "
        "out.");
  if (std::ranges::any_of(report.buckets, [](const Bucket& bucket) { return bucket.figures.coverage() < 1; }))
    lines.emplace_back(
        "Coverage: the share of the usual traffic that had a working counter. The rest is missing, not "
        "zero.");
  return lines;
}

std::string summary_of_rows(const Findings& findings) {
  if (!findings.log) return "The figures are the server's.";
  const files::Log& log = *findings.log;
  return fmt::format("Read {}: {} rejected, {} skipped, {}.", counted(log.rows, "row"), log.rejected.size(),
                     log.skipped, counted(findings.duplicates, "duplicate"));
}

std::string report_as_table(const Findings& findings) {
  std::string text = fmt::format("{}\n{}\n", summary_of_rows(findings), findings.timezone_note);
  for (const std::string& note : findings.log ? findings.log->notes : Cells()) text += note + '\n';
  text += '\n' + figures_table(findings);
  for (const Occupancy& occupancy : findings.report.occupancy)
    text += '\n' + occupancy_table(occupancy, findings);
  return text;
}

std::string report_as_json(const Findings& findings) {
  const files::Log none;
  const files::Log& log = findings.log ? *findings.log : none;
  const json::object head{{"rows", log.rows},
                          {"skipped", log.skipped},
                          {"duplicates", findings.duplicates},
                          {"timezone", findings.settings.timezone},
                          {"notes", json::array(log.notes.begin(), log.notes.end())}};
  std::string text = to_text(head);
  text.pop_back();
  // One item at a time, since a tree of millions of buckets would take gigabytes.
  const auto add_list = [&](std::string_view key, const auto& items, const auto& text_of) {
    text += fmt::format(",\"{}\":[", key);
    for (const auto& item : items) (text += text_of(item)) += ',';
    if (!items.empty()) text.pop_back();
    text += ']';
  };
  add_list("rejected", log.rejected, [&](const files::Rejection& row) {
    json::object rejected{
        {"file", log.sources[row.place.source]}, {"line", log.line_of(row.place)}, {"message", row.message}};
    if (const auto item = log.item_of(row.place)) rejected["item"] = *item;
    return to_text(rejected);
  });
  add_list("buckets", findings.report.buckets,
           [&](const Bucket& one) { return to_text(to_json(one, findings.zone)); });
  add_list("occupancy", findings.report.occupancy,
           [&](const Occupancy& one) { return to_json_text(one, "default", findings.zone); });
  return text += "}\n";
}

}  // namespace headcount
