#pragma once

#include <optional>
#include <span>
#include <string>

namespace headcount {

/// One step along a chart's axis of time.
struct ChartColumn {
  std::string label;
  std::string tip;  ///< Shown under the pointer.
  double high = 0;
  double low = 0;  ///< Drawn in front of `high`.
};

/// A bar chart that needs no script. Its classes are high, low, grid and limit.
std::string svg_chart(std::string_view title, std::span<const ChartColumn> columns,
                      std::optional<double> limit);

}  // namespace headcount
