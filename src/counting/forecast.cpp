#include "counting/forecast.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace headcount {
namespace {

using Series = std::vector<std::optional<double>>;

constexpr int kDay = 24, kWeek = 7 * kDay;
constexpr int kFittedHours = 4 * kWeek;
/// Each earlier week, or day, weighs this share of the one after it.
constexpr double kWeekFading = 0.6, kDayFading = 0.6;
/// Likewise each earlier hour, in how the last hours went and in how the last day went.
constexpr double kQuickFading = 0.3, kSlowFading = 0.95;

constexpr std::size_t kCorrections = 5;
using Corrections = std::array<double, kCorrections>;

double dot(const Corrections& one, const Corrections& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

/// Solves a system whose matrix is positive definite, by Gauss-Jordan elimination.
Corrections solve(std::array<Corrections, kCorrections> matrix, Corrections right) {
  for (std::size_t pivot = 0; pivot < kCorrections; ++pivot) {
    for (std::size_t row = 0; row < kCorrections; ++row) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = 0; column < kCorrections; ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t row = 0; row < kCorrections; ++row) right[row] /= matrix[row][row];
  return right;
}

/// Hours are numbered from the start of the past.
class Forecaster {
 public:
  explicit Forecaster(HourlyCounts past) : from_(past.from), means_(std::move(past.means)) {
    const int end = static_cast<int>(means_.size());
    double sum = 0, known = 0;
    for (int hour = std::max(0, end - 2 * kWeek); hour < end; ++hour) {
      sum += means_[hour].value_or(0);
      known += means_[hour].has_value();
    }
    level_ = std::max(known > 0 ? sum / known : 0, 0.1);
    for (int hour = 0; hour < end; ++hour) {
      const std::optional<double> weekly = same_hour(hour, kWeek, kWeek, 4 * kWeek, kWeekFading, false);
      usual_.push_back(weekly ? weekly : lately(hour, 1));
    }
    Series latest;
    for (int hour = 0; hour < end; ++hour) latest.push_back(lately(hour, 1));
    last_hours_ = ratios_to(usual_, kQuickFading);
    last_day_ = ratios_to(usual_, kSlowFading);
    last_hours_to_latest_ = ratios_to(latest, kQuickFading);
  }

  std::optional<Expectation> expect(int ahead) const {
    const int last = static_cast<int>(means_.size()) - 1;
    const std::optional<Case> wanted = case_of(last, ahead);
    if (!wanted) return std::nullopt;
    std::vector<Case> cases;
    for (int origin = std::max(0, last - kFittedHours); origin + ahead <= last; ++origin) {
      std::optional<Case> known = means_[origin + ahead] ? case_of(origin, ahead) : std::nullopt;
      if (known) cases.emplace_back(*known).outcome = *means_[origin + ahead];
    }
    const Corrections weights = fit(cases, ahead);
    const auto expected_of = [&](const Case& each) {
      return std::max(0.0, each.usual + dot(weights, each.corrections));
    };
    // Errors grow with the count, about as its square root.
    const auto scale_of = [&](double expected) { return std::sqrt((expected + level_ / 10) * level_); };
    // Two wide errors stand in for experience, and are outweighed after a day or two.
    std::vector<double> errors{-1, 1};
    for (const Case& each : cases)
      errors.push_back((each.outcome - expected_of(each)) / scale_of(expected_of(each)));
    std::ranges::sort(errors);
    const std::size_t tail = errors.size() * 3 / 100;
    const double expected = expected_of(*wanted);
    return Expectation{expected, std::clamp(expected + errors[tail] * scale_of(expected), 0.0, expected),
                       std::max(expected, expected + errors[errors.size() - 1 - tail] * scale_of(expected))};
  }

 private:
  /// What was known of an hour some hours before it.
  struct Case {
    double usual = 0;
    Corrections corrections{};
    double outcome = 0;
  };

  bool is_weekend(int hour) const {
    const std::chrono::weekday day{std::chrono::floor<std::chrono::days>(from_ + std::chrono::hours{hour})};
    return day.iso_encoding() > 5;
  }

  /// The weighted mean of the known hours that are from `nearest` to `farthest` before `hour`.
  std::optional<double> same_hour(int hour, int step, int nearest, int farthest, double fading,
                                  bool like_days) const {
    double sum = 0, weights = 0, weight = 1;
    for (int then = hour - nearest; then >= std::max(0, hour - farthest); then -= step, weight *= fading) {
      if (then >= std::ssize(means_) || !means_[then]) continue;
      if (like_days && is_weekend(then) != is_weekend(hour)) continue;
      sum += weight * *means_[then];
      weights += weight;
    }
    return weights > 0 ? std::optional(sum / weights) : std::nullopt;
  }

  /// This time of day on the latest working days or weekends, as known so many hours before.
  std::optional<double> lately(int hour, int ahead) const {
    const int nearest = (ahead + kDay - 1) / kDay * kDay;
    const std::optional<double> alike = same_hour(hour, kDay, nearest, 2 * kWeek, kDayFading, true);
    return alike ? alike : same_hour(hour, kDay, nearest, 2 * kWeek, kDayFading, false);
  }

  /// Three people where there is usually one say little. And a crowd at an hour when the place is usually
  /// empty is an occasion of its own, which says nothing about the usual busy hours.
  double ratio_of(double actual, double usual) const {
    constexpr double kLargestRatio = 3;
    const double ratio = std::min(kLargestRatio, (actual + level_ / 10) / (usual + level_ / 10));
    return ratio > 1 ? 1 + (ratio - 1) * std::min(1.0, (usual + level_ / 100) / (level_ / 4)) : ratio;
  }

  /// For each hour, how the counts up to it compare with `reference`.
  std::vector<double> ratios_to(const Series& reference, double fading) const {
    std::vector<double> ratios;
    double actual = 0, referred = 0;
    for (std::size_t hour = 0; hour < means_.size(); ++hour) {
      const bool known = means_[hour] && reference[hour];
      actual = fading * actual + (known ? (1 - fading) * *means_[hour] : 0);
      referred = fading * referred + (known ? (1 - fading) * *reference[hour] : 0);
      ratios.push_back(ratio_of(actual, referred));
    }
    return ratios;
  }

  std::optional<Case> case_of(int origin, int ahead) const {
    if (origin < 0) return std::nullopt;
    const int hour = origin + ahead;
    const std::optional<double> latest = lately(hour, ahead);
    const std::optional<double> weekly = same_hour(hour, kWeek, kWeek, 4 * kWeek, kWeekFading, false);
    if (!weekly && !latest) return std::nullopt;
    const double usual = weekly ? *weekly : *latest;
    const double recent = latest.value_or(usual);
    return Case{usual,
                {usual * (last_hours_[origin] - 1), usual * (last_day_[origin] - 1),
                 recent * last_hours_to_latest_[origin] - usual, recent - usual,
                 means_[origin] && usual_[origin] ? *means_[origin] - *usual_[origin] : 0}};
  }

  /// Finds the weights with the least absolute error, by reweighted least squares. They are drawn towards
  /// weights that suit most places, the more so the fewer cases there are.
  Corrections fit(std::span<const Case> cases, int ahead) const {
    const double near = std::exp(-ahead / 8.0);
    const Corrections prior{0.4 * near, 0.4 - 0.3 * near, 0.4 * near, 0.2 - 0.2 * near, 0};
    Corrections weights = prior;
    for (int round = 0; round < 4 && !cases.empty(); ++round) {
      std::array<Corrections, kCorrections> matrix{};
      Corrections right{};
      double trace = 0;
      for (const auto& [usual, corrections, outcome] : cases) {
        const double weight = 1 / (std::abs(outcome - usual - dot(weights, corrections)) + level_ / 20);
        for (std::size_t row = 0; row < kCorrections; ++row) {
          for (std::size_t column = 0; column < kCorrections; ++column)
            matrix[row][column] += weight * corrections[row] * corrections[column];
          right[row] += weight * corrections[row] * (outcome - usual);
        }
        trace += weight * dot(corrections, corrections);
      }
      const double pull = 4 * trace / static_cast<double>(cases.size()) + 1e-9;
      for (std::size_t row = 0; row < kCorrections; ++row) {
        matrix[row][row] += pull;
        right[row] += pull * prior[row];
      }
      weights = solve(matrix, right);
    }
    return weights;
  }

  LocalHour from_;
  Series means_;
  double level_ = 0;  ///< The mean count of the last two weeks.
  Series usual_;
  std::vector<double> last_hours_, last_day_, last_hours_to_latest_;
};

}  // namespace

std::vector<std::optional<Expectation>> forecast(const HourlyCounts& past, HourSoFar present,
                                                 std::size_t hours) {
  std::vector<std::optional<Expectation>> expectations;
  Forecaster forecaster(past);
  if (hours > 0) expectations.push_back(forecaster.expect(1));
  if (present.share >= HourSoFar::kLeastShare && hours > 0 && expectations.front()) {
    Expectation& first = *expectations.front();
    const double rest = std::max(0.0, present.mean + present.rise);
    first = {rest, std::max(0.0, rest - (first.expected - first.low)), rest + (first.high - first.expected)};
    HourlyCounts longer = past;
    longer.means.emplace_back(present.share * present.mean + (1 - present.share) * rest);
    forecaster = Forecaster(std::move(longer));
    for (int ahead = 1; expectations.size() < hours; ++ahead)
      expectations.push_back(forecaster.expect(ahead));
  }
  for (int ahead = 2; expectations.size() < hours; ++ahead) expectations.push_back(forecaster.expect(ahead));
  return expectations;
}

}  // namespace headcount
