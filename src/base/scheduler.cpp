#include "base/scheduler.hpp"

#include "base/log.hpp"
#include "base/metrics.hpp"

namespace headcount {

Scheduler::Scheduler() : timer_([this] { start_due_jobs(); }) {}

Scheduler::~Scheduler() {
  stop_.request_stop();
  const MutexLock lock(mutex_);
  changed_.notify_one();
}

void Scheduler::every(Steady::duration period, std::string name, Run run, double most_duty) {
  metrics::note_success(name);
  const MutexLock lock(mutex_);
  jobs_.push_back({period, std::move(name), std::move(run), most_duty});
  jobs_.back().due = Steady::now() + period;
  changed_.notify_one();
}

void Scheduler::start_due_jobs() {
  name_this_thread("scheduler");
  MutexLock lock(mutex_);
  while (!stop_.stop_requested()) {
    const Steady::time_point now = Steady::now();
    Steady::time_point next = now + std::chrono::hours{1};
    for (Job& job : jobs_) {
      if (job.due <= now) {
        const bool started = pool_.offer({std::to_string(reinterpret_cast<std::uintptr_t>(&job))},
                                         [this, &job] { run_once(job); });
        job.due = started ? Steady::time_point::max() : now + job.period;
      }
      next = std::min(next, job.due);
    }
    lock.wait_until(changed_, next);
  }
}

void Scheduler::run_once(Job& job) {
  const Steady::time_point began = Steady::now();
  Steady::duration pause = job.period;
  try {
    job.run(stop_.get_token());
    job.backoff.succeed();
    metrics::note_success(job.name);
  } catch (const std::runtime_error& error) {
    if (!job.backoff.failing() && !stop_.stop_requested())
      log::warn("job=" + job.name + " failed, and is tried again: " + error.what());
    pause = std::max(pause, job.backoff.fail());
  }
  const Steady::time_point now = Steady::now();
  const auto earned = std::chrono::duration_cast<Steady::duration>((now - began) * (1 / job.most_duty - 1));
  const MutexLock lock(mutex_);
  job.due = now + std::max(pause, std::min<Steady::duration>(earned, std::chrono::seconds{5}));
  changed_.notify_one();
}

}  // namespace headcount
