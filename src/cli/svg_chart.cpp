#include "cli/svg_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/html.hpp"

namespace headcount {
namespace {

constexpr double kLeft = 48, kTop = 10, kWidth = 500, kHeight = 160;
constexpr int kGridLines = 4;
constexpr std::size_t kMostLabels = 6;

/// A round whole number, of which kGridLines reach `most`.
double grid_step(double most) {
  for (std::int64_t power = 1;; power *= 10) {
    for (const std::int64_t step : {power, 3 * power / 2, 2 * power, 5 * power / 2, 3 * power, 5 * power}) {
      if (static_cast<double>(step) * kGridLines >= most) return static_cast<double>(step);
    }
  }
}

}  // namespace

std::string svg_chart(std::string_view title, std::span<const ChartColumn> columns,
                      std::optional<double> limit) {
  double most = 0;
  for (const ChartColumn& column : columns) most = std::max(most, column.high);
  // A limit far above would flatten the bars.
  const double line_at = limit.value_or(0) > 3 * most ? 0 : limit.value_or(0);
  const double step = grid_step(std::max(most, line_at));
  const auto y_of = [&](double value) { return kTop + kHeight * (1 - value / (step * kGridLines)); };

  std::string svg = fmt::format(R"svg(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)svg",
                                kLeft + kWidth + 32, kTop + kHeight + 24, html_text(title));
  for (int line = 0; line <= kGridLines; ++line) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {1}h{2}"/><text x="{3}" y="{1}" dy="4" text-anchor="end">{4:.0f})"
        "</text>",
        kLeft, y_of(line * step), kWidth, kLeft - 6, line * step);
  }
  const double width = kWidth / static_cast<double>(std::max<std::size_t>(columns.size(), 1));
  const double bar = std::min(width < 3 ? width : 0.8 * width, 60.0);
  const std::size_t every = (columns.size() + kMostLabels - 1) / kMostLabels;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    const ChartColumn& column = columns[place];
    const double middle = kLeft + width * (static_cast<double>(place) + 0.5);
    if (place % every == 0)
      svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", middle,
                         kTop + kHeight + 18, html_text(column.label));
    if (column.high <= 0) continue;
    const auto rectangle = [&](const char* kind, double value) {
      return fmt::format(R"(<path class="{}" d="M{:.2f} {:.1f}h{:.2f}V{}h-{:.2f}z"/>)", kind,
                         middle - bar / 2, y_of(value), bar, y_of(0), bar);
    };
    svg += fmt::format("<g><title>{}</title>{}{}</g>", html_text(column.tip), rectangle("high", column.high),
                       rectangle("low", column.low));
  }
  if (line_at > 0)
    svg += fmt::format(R"(<path class="limit" d="M{} {:.1f}h{}"/>)", kLeft, y_of(line_at), kWidth);
  return svg + "</svg>";
}

}  // namespace headcount
