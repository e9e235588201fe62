// The input is a duration, or the step of a report.

#include "formats/durations.hpp"

#include "checks.hpp"
#include "formats/files/written_duration.hpp"
#include "targets.hpp"

namespace headcount::fuzz {

void try_durations(std::string_view input) {
  using namespace std::chrono_literals;
  const Result<Duration> duration = parse_duration(input, "max_stay");
  if (accepted(duration)) {
    const std::string text = format_duration(*duration);
    require(*duration >= 0s && *duration <= std::chrono::years{100}, "a duration is 0 to 100 years", text);
    require(parse_duration(text, "max_stay") == duration, "a duration reads back as itself", text);
  }
  if (const std::optional<Duration> written = files::scan_duration(input, 1min))
    require(*written >= 0s, "a file's duration is not negative");
  const Result<Step> step = parse_step(input, "by");
  const bool by_length = accepted(step) && step->unit == Step::Unit::duration;
  require(by_length == (duration && *duration >= 1s), "a step may be any duration of a second or more");
  if (by_length) require(step->length == *duration, "a step is as long as its duration");
}

}  // namespace headcount::fuzz
