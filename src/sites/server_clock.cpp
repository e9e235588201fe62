#include "sites/server_clock.hpp"

#include <fmt/format.h>

#include "counting/bytes.hpp"
#include "formats/durations.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSmallestStep = ClockHistory::kSmallestStep;
/// How often the stored history is told that a server still runs.
constexpr Duration kHeartbeat = 30s;

ClockHistory history_from_sites(Journal& journal, Instant now) {
  std::optional<Instant> last_seen;
  for (const SiteHead& head : journal.heads({})) {
    // A site that is in the future says nothing of when a server last ran.
    if (head.events > 0) last_seen = std::max(last_seen.value_or(kMinTime), std::min(head.clock, now));
  }
  return last_seen ? ClockHistory::last_seen_at(*last_seen) : ClockHistory::first_start(now);
}

}  // namespace

ServerClock::ServerClock(sql::Database& database, Journal& journal, Clocks clocks)
    : store_(database), clocks_(std::move(clocks)) {
  const std::optional<Instant> theirs = clocks_.database();
  Instant start = clocks_.wall();
  sampled_uptime_ = clocks_.uptime();
  remote_ = theirs.has_value();
  if (theirs && std::chrono::abs(start - *theirs) > kTolerance) {
    disagreement_ = std::exchange(start, *theirs) - *theirs;
    agrees_ = false;
  }
  sampled_ = start;
  history_ = history_from_sites(journal, start);
  history_ = history_in(store_.load());
  note({history_.last_seen(), start});
  publish();
}

ClockHistory ServerClock::history_in(const std::string& bytes) {
  try {
    if (!bytes.empty()) return ClockHistory::unpack(bytes);
  } catch (const DamagedData&) {  // NOLINT(bugprone-empty-catch): it is stored anew.
  }
  const MutexLock lock(mutex_);
  return history_;
}

Instant ServerClock::now() {
  const Instant wall = clocks_.wall();
  const Instant sampled = sampled_;
  if (wall >= sampled && wall - sampled < 1s && agrees_) return wall;
  const MutexLock lock(mutex_);
  return sample();
}

Instant ServerClock::sample() {
  const Instant wall = clocks_.wall();
  const Instant before = sampled_;
  const Duration uptime = clocks_.uptime();
  const Instant expected =
      before + std::max(uptime - std::exchange(sampled_uptime_, uptime), Duration::zero());
  // The machine slept, or the process was stopped.
  note({before, expected});
  if (remote_ && std::chrono::abs(wall - expected) > kTolerance) agrees_ = false;
  if (agrees_) note({expected, wall, true});
  return sampled_ = agrees_ ? wall : expected;
}

void ServerClock::note(const ClockStep& step) {
  if (step.size() <= kSmallestStep) return;
  steps_.push_back(step);
  publish();
}

void ServerClock::publish() {
  Duration doubted = history_.doubted();
  for (const ClockStep& step : steps_) doubted += std::max(step.to - step.from, Duration::zero());
  doubted_ = doubted;
  stepped_ = !steps_.empty();
}

Instant ServerClock::trusted_now() {
  const MutexLock lock(mutex_);
  const Instant time = sample();
  return std::max(time - doubted(), kMinTime);
}

Instant ServerClock::furthest() {
  const MutexLock lock(mutex_);
  return std::max(history_.furthest(), sample());
}

std::optional<Duration> ServerClock::disagreement() {
  const MutexLock lock(mutex_);
  return disagreement_;
}

bool ServerClock::update(const std::function<void(ClockHistory&)>& edit) {
  const std::string before = store_.load();
  ClockHistory history = history_in(before);
  edit(history);
  if (const std::string after = history.pack(); after != before && !store_.replace(before, after))
    return false;
  const MutexLock lock(mutex_);
  history_ = std::move(history);
  publish();
  return true;
}

void ServerClock::synchronise() {
  if (remote_) {
    const Duration asked_at = clocks_.uptime();
    const Instant theirs = clocks_.database().value();
    const MutexLock lock(mutex_);
    const Instant own = sample();
    const Instant wall = clocks_.wall();
    // Their reading is from some moment of the round trip.
    const Duration slack = kTolerance + sampled_uptime_ - asked_at;
    disagreement_ = std::chrono::abs(wall - theirs) > slack ? std::optional(wall - theirs) : std::nullopt;
    if (!disagreement_ && !agrees_) {
      note({own, wall, true});
      sampled_ = wall;
    }
    agrees_ = !disagreement_;
  }
  if (!agrees_) return;
  update([&](ClockHistory& history) {
    const MutexLock lock(mutex_);
    const Instant time = sample();
    if (!steps_.empty()) return;
    // Another node may have followed a jump that this one never saw, and gone since.
    if (history.last_seen() > time) note({history.last_seen(), time});
    if (time - history.last_seen() >= kHeartbeat) history.run_until(time);
  });
}

void ServerClock::follow(const std::function<bool(Instant)>& devices_confirm,
                         const std::function<void(const Verdict&)>& act) {
  while (stepped_) {
    MutexLock lock(mutex_);
    const Instant time = sample();
    const ClockStep step = steps_.front();
    const Instant present = steps_.size() > 1 ? steps_[1].from : time;
    lock.unlock();

    const bool stored = update([&](ClockHistory& history) {
      // Nodes on one machine all see the step, and one deals with it.
      if (Window{step.to - kSmallestStep, present + kSmallestStep}.contains(history.last_seen()) &&
          std::chrono::abs(history.last_seen() - step.to) < std::chrono::abs(history.last_seen() - step.from))
        return;
      const bool confirmed = history.blames_first_start(step) && devices_confirm(present);
      const bool was_behind = history.furthest() - step.from > kSmallestStep;
      const bool came_back =
          was_behind &&
          Window{history.furthest() - kSmallestStep, history.furthest() + ClockHistory::kProbation}.contains(
              step.to);
      act({step, history.take(step, confirmed), present, came_back});
    });
    if (!stored) continue;
    lock.lock();
    steps_.pop_front();
    publish();
  }
}

void ServerClock::confirm() {
  while (!update([&](ClockHistory& history) { history.confirm(now()); })) {
  }
}

std::string describe_disagreement(Duration ahead) {
  return fmt::format("this node's clock is {} {} PostgreSQL's, so it does not write until one of them is set",
                     format_duration(std::chrono::round<std::chrono::seconds>(std::chrono::abs(ahead))),
                     ahead > 0s ? "ahead of" : "behind");
}

}  // namespace headcount
