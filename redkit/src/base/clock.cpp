#include "base/clock.hpp"

#include <condition_variable>
#include <mutex>

#include "base/checks.hpp"

namespace redkit {

Moment Deadline::after(std::chrono::duration<double> from_now) {
  const auto bounded = std::clamp<std::chrono::duration<double>>(from_now, {}, kLongest);
  return now() + std::chrono::ceil<Moment::duration>(bounded);
}

bool sleep_until(Moment moment, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, moment, [] { return false; });
  return !stop.stop_requested();
}

Period::Period(const Periods& periods, Time time) {
  const std::int64_t length = periods.length.count();
  const std::int64_t into = (unix_ms(time) - unix_ms(periods.origin)) % length;
  start = unix_ms(time) - (into < 0 ? into + length : into);
  end = start + length;
  expiry = end + periods.keep.count();
}

void check_periods(const Periods& periods) {
  check_positive("length", periods.length);
  check_not_negative("keep", periods.keep);
}

}  // namespace redkit
