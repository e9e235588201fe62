#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/report_labels.hpp"
#include "cli/report_output.hpp"
#include "cli/svg_chart.hpp"
#include "formats/html.hpp"

namespace headcount {
namespace {

constexpr std::size_t kMostCharts = 40;
constexpr std::size_t kMostRejectedShown = 100;

constexpr std::string_view kHead = R"html(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#17202b;--soft:#566170;--line:#dfe3e9;--low:#1f62d0;--high:#a9c6f5;--limit:#c2372c}
@media screen and (prefers-color-scheme:dark){:root{--page:#11151b;--card:#1b212a;--ink:#e9edf2;--soft:#a3adba;--line:#313a47;--low:#79acff;--high:#2f4f80;--limit:#ff8a7d}}
body{margin:0;background:var(--page);color:var(--ink);font:16px/1.5 system-ui,sans-serif}
main{max-width:1100px;margin:auto;padding:24px 16px}
h1{margin:0;overflow-wrap:anywhere}h2{margin:32px 0 8px;font-size:1.2rem}h3{margin:0 0 8px;font-size:1rem;overflow-wrap:anywhere}
p,li,dt,th{color:var(--soft)}p{margin:4px 0 12px}li{overflow-wrap:anywhere}
.card{background:var(--card);border:1px solid var(--line);border-radius:12px;padding:16px;overflow-x:auto;break-inside:avoid}
dl,.charts{display:grid;gap:12px;grid-template-columns:repeat(auto-fit,minmax(min(100%,150px),1fr))}
.charts{grid-template-columns:repeat(auto-fill,minmax(min(100%,420px),1fr))}
dd{margin:0;font-size:2rem;font-weight:650}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:6px 10px;text-align:right;white-space:pre}tbody tr{border-top:1px solid var(--line)}
th{font-weight:500}th:first-child{text-align:left}tbody th{color:var(--ink)}
text{fill:var(--soft);font-size:12px}.grid{stroke:var(--line)}.high{fill:var(--high)}.low{fill:var(--low)}
.limit{stroke:var(--limit);stroke-dasharray:5 4}
</style>
)html";

std::string table(std::string_view name, std::initializer_list<std::string_view> titles,
                  const std::string& rows) {
  std::string head;
  for (const std::string_view title : titles) head += fmt::format(R"(<th scope="col">{}</th>)", title);
  return fmt::format(
      R"(<h2>{0}</h2><div class="card" tabindex="0" role="region" aria-label="{0}"><table><thead><tr>{1}</tr></thead><tbody>{2}</tbody></table></div>)"
      "\n",
      html_text(name), head, rows);
}

std::string row(const std::string& zone_id, const Findings& findings, const auto&... cells) {
  return fmt::format(R"(<tr><th scope="row">{}</th>{}</tr>)"
                     "\n",
                     html_text(label_of(zone_id, findings.settings)),
                     (fmt::format("<td>{}</td>", cells) + ...));
}

std::string headline(const Bucket& site, const Findings& findings) {
  const auto number = [](std::string_view name, const auto& value) {
    return fmt::format(R"(<div class="card"><dt>{}</dt><dd>{}</dd></div>)", name, value);
  };
  return fmt::format("<dl>{}{}{}</dl>\n", number("Footfall", site.figures.footfall),
                     site.figures.unique == 0
                         ? ""
                         : number(site.figures.estimated ? "Different people, estimated" : "Different people",
                                  site.figures.unique),
                     findings.only_adds_up("")
                         ? ""
                         : number("Most inside at once", site.figures.peak) +
                               number("Average inside", fmt::format("{:.1f}", site.average())));
}

std::string totals_table(const Findings& findings, std::span<const Bucket> totals) {
  std::string rows;
  for (const Bucket& bucket : totals) {
    const Figures& figures = bucket.figures;
    const auto inside = [&](const std::string& text) {
      return findings.only_adds_up(bucket.subject.id) ? "–" : text;
    };
    const auto share = [](std::optional<double> part) { return part ? percent_of(*part) : ""; };
    const auto detail = [&](const std::string& text) { return figures.lacks_details ? "" : text; };
    rows += row(
        bucket.subject.id, findings, figures.footfall, detail(std::to_string(figures.unique)),
        inside(std::to_string(figures.peak)),
        inside(figures.peak == 0 ? "" : short_time(bucket.peak_at(), findings.zone).substr(0, 16)),
        inside(fmt::format("{:.1f}", bucket.average())), inside(share(bucket.utilisation)),
        inside(share(bucket.share_in_use)), percent_of(figures.coverage()),
        detail(figures.dwell.visits == 0 ? ""
                                         : fmt::format("{} min", (figures.dwell.twice_median + 60) / 120)),
        figures.expired, figures.unmatched_exits);
  }
  std::string key =
      "<p>Utilisation: the average against the capacity. In use: the share of the time with anyone inside. "
      "Expired: "
      "stays that timed out, with no exit on record. Unmatched: exits with no entry before them.</p>\n";
  for (const std::string& line : findings.caveats()) key += fmt::format("<p>{}</p>\n", line);
  return table("Zones",
               {"Zone", "Footfall", "People", "Peak", "Peak at", "Average", "Utilisation", "In use",
                "Coverage", "Median visit", "Expired", "Unmatched"},
               rows) +
         key;
}

std::string chart(const Findings& findings, const std::string& title, std::span<const Bucket* const> buckets,
                  bool footfall) {
  if (buckets.empty()) return "";
  const bool only_entries = findings.only_adds_up(buckets.front()->subject.id);
  if (only_entries && !footfall) return "";
  const bool one_day = buckets.back()->window.to - buckets.front()->window.from <= std::chrono::hours{25};
  std::vector<ChartColumn> columns;
  for (const Bucket* bucket : buckets) {
    const std::string from = short_time(bucket->window.from, findings.zone);
    const Figures& figures = bucket->figures;
    const bool days = bucket->window.length() >= std::chrono::hours{23};
    columns.push_back(
        {days ? from.substr(0, 10) : from.substr(one_day ? 11 : 5),
         fmt::format(
             "{}: footfall {}{}", label_of(bucket->window, findings.zone), figures.footfall,
             only_entries ? "" : fmt::format(", peak {}, average {:.1f}", figures.peak, bucket->average())),
         static_cast<double>(footfall ? figures.footfall : figures.peak),
         footfall ? static_cast<double>(figures.footfall) : bucket->average()});
  }
  const auto zone = findings.settings.zones.find(buckets.front()->subject.id);
  const std::optional<double> capacity =
      footfall || zone == findings.settings.zones.end() ? std::nullopt : zone->second.capacity;
  return fmt::format(R"(<section class="card"><h3>{}</h3>{}</section>)"
                     "\n",
                     html_text(title), svg_chart(title, columns, capacity));
}

std::string charts(const Findings& findings, std::span<const Bucket> totals) {
  std::map<std::string, std::vector<const Bucket*>> by_zone;
  for (const Bucket& bucket : findings.report.buckets) by_zone[bucket.subject.id].push_back(&bucket);
  std::string html = chart(findings, "Inside the whole site", by_zone[""], false) +
                     chart(findings, "Footfall of the whole site", by_zone[""], true);
  std::vector<Bucket> zones;
  // With one zone, its chart would only repeat the site's.
  if (totals.size() > 2)
    std::ranges::copy_if(totals.subspan(1), std::back_inserter(zones),
                         [](const Bucket& zone) { return zone.figures.peak > 0; });
  std::ranges::stable_sort(zones, std::greater{}, [](const Bucket& zone) { return zone.figures.peak; });
  for (const Bucket& zone : std::span(zones).first(std::min(zones.size(), kMostCharts))) {
    const std::string label = label_of(zone.subject.id, findings.settings);
    const bool footfall = findings.only_adds_up(zone.subject.id);
    html += chart(findings, (footfall ? "Footfall of " : "") + label.substr(label.find_first_not_of(' ')),
                  by_zone[zone.subject.id], footfall);
  }
  return fmt::format(
      "<h2>Through time</h2><p>Of people inside, a pale bar is the peak, a solid one the average and a "
      "dashed line the capacity.{}</p>"
      R"(<div class="charts">{}</div>)"
      "\n",
      zones.size() > kMostCharts ? fmt::format(" These are the {} fullest zones.", kMostCharts) : "", html);
}

std::string method(const Findings& findings) {
  if (!findings.log) return "";
  const files::Log& log = *findings.log;
  std::vector<std::string> lines{summary_of_rows(findings)};
  lines.insert(lines.end(), log.notes.begin(), log.notes.end());
  for (const auto& [place, message, code] :
       std::span(log.rejected).first(std::min(log.rejected.size(), kMostRejectedShown)))
    lines.push_back(fmt::format("{}: {}", log.name_of(place), message));
  std::string items;
  for (const std::string& line : lines) items += fmt::format("<li>{}</li>\n", html_text(line));
  return fmt::format("<h2>How the files were read</h2><ul>{}</ul>\n", items);
}

}  // namespace

std::string report_as_html(const Findings& findings, std::span<const Bucket> totals) {
  std::string body =
      totals.empty() ? "<p>Nobody was counted in this window.</p>\n"
                     : fmt::format("<p>{}. {}</p>\n{}{}{}", label_of(totals.front().window, findings.zone),
                                   html_text(findings.timezone_note), headline(totals.front(), findings),
                                   charts(findings, totals), totals_table(findings, totals));
  for (const Occupancy& occupancy : findings.report.occupancy) {
    const auto row_of = [&](const std::string& zone_id, const auto& counts) {
      if (has_estimates(occupancy) && findings.only_adds_up(zone_id))
        return row(zone_id, findings, "–", counts.identified, "–", "–", counts.heads.counted);
      return row(zone_id, findings, counts.count, counts.identified, range_of(counts.heads),
                 counts.heads.as_shown, counts.heads.counted);
    };
    std::string rows = row_of("", occupancy);
    for (const ZoneCount& zone : occupancy.zones) rows += row_of(zone.zone_id, zone);
    body += table("At " + short_time(occupancy.timestamp, findings.zone),
                  {"Zone", "Inside", "Identified", "Likely", "As shown then", "Counted"}, rows);
  }
  return fmt::format("{0}<title>{1}</title>\n<main><h1>{1}</h1>\n{2}{3}</main></html>\n", kHead,
                     html_text(findings.settings.name.empty() ? "People counted" : findings.settings.name),
                     body, method(findings));
}

}  // namespace headcount
