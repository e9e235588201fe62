#include "ingest/appender.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/metrics.hpp"

namespace headcount {

void Appender::require_agreed_clock() const {
  stores_.now();
  if (stores_.clock.agrees()) return;
  const std::optional<Duration> ahead = stores_.clock.disagreement();
  if (!ahead)
    throw StoreError("this node's clock has just been set, and is yet to be compared with PostgreSQL's");
  throw StoreError(describe_disagreement(*ahead));
}

void Appender::note_failures_of(const std::function<void()>& write) {
  try {
    write();
  } catch (const StoreError& error) {
    if (!failing_.exchange(true))
      log::error(fmt::format("writes are refused until the database recovers: {}", error.what()));
    throw;
  }
}

WriteLocks Appender::lock(std::span<const SiteKey> sites, bool wait_for_first) {
  require_agreed_clock();
  WriteLocks locks;
  note_failures_of([&] { locks = stores_.journal.lock(sites, wait_for_first); });
  return locks;
}

void Appender::append(std::span<const Record> records) {
  const metrics::Stopwatch stopwatch(metrics::Timed::commit);
  note_failures_of([&] { stores_.journal.append(records); });
  if (failing_.exchange(false)) log::info("the database takes writes again");
}

void Appender::delete_site(SiteKey site) {
  note_failures_of([&] { stores_.journal.delete_site(site); });
}

}  // namespace headcount
