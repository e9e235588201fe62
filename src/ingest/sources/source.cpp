#include "ingest/sources/source.hpp"

#include <fmt/format.h>

#include "base/backoff.hpp"
#include "base/log.hpp"
#include "formats/ids.hpp"
#include "sites/peers.hpp"

namespace headcount::sources {
namespace {

using namespace std::chrono_literals;
using State = Status::State;

/// How long a node whose commits fail keeps other nodes from a source that only one reads at a time.
constexpr auto kLongestHold = 30s;

std::optional<SiteKey> key_of(const std::shared_ptr<Site>& site) {
  return site ? std::optional(site->key()) : std::nullopt;
}

}  // namespace

Source::Source(Address address, Intake& intake, Sites& sites, const SourceCursors& cursors, std::string node)
    : address_(std::move(address)),
      intake_(intake),
      sites_(sites),
      cursors_(cursors),
      node_(std::move(node)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Status Source::status() const {
  const MutexLock lock(mutex_);
  return status_;
}

void Source::set_state(State state, std::string_view error) {
  const std::string cause = printable(error);
  const MutexLock lock(mutex_);
  const bool changed = std::exchange(status_.state, state) != state;
  status_.error = cause;
  if (state == State::retrying || state == State::standby) status_.lag.reset();
  if (!changed) return;
  const std::string line = fmt::format("source=\"{}\" is {}{}{}", printable(address_.name()), name_of(state),
                                       cause.empty() ? "" : ": ", cause);
  cause.empty() ? log::info(line) : log::warn(line);
}

std::shared_ptr<void> Source::claim() const {
  Peers* peers = intake_.stores().peers;
  // MQTT gives a session to one client at a time, so nodes would only take it from each other.
  // AMQP gives a dead node's messages to any other, which could not tell them from their equals.
  const bool one_at_a_time = peers && cursor_name_of(address_, node_) && address_.option("group").empty();
  try {
    if (one_at_a_time) return peers->claim("source:" + as_identity(address_.shown()));
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch): events must flow while Redis is down.
  }
  return std::make_shared<bool>();
}

void Source::run(const std::stop_token& stop) {
  name_this_thread("source");
  for (Backoff backoff; !stop.stop_requested(); sleep_unless_stopped(stop, backoff.fail())) {
    const Steady::time_point began = Steady::now();
    try {
      Session session{claim()};
      if (!session.claim) {
        set_state(State::standby);
      } else if (connect(session)) {
        drain(session, stop);
      }
    } catch (const SourceInUse&) {
      set_state(State::standby);
    } catch (const StoreError& error) {
      set_state(State::waiting, error.what());
    } catch (const std::exception& error) {
      set_state(State::retrying, error.what());
    }
    if (Steady::now() - began > 10s) backoff.succeed();
  }
}

bool Source::connect(Session& session) {
  if (std::optional<std::string> name = cursor_name_of(address_, node_))
    session.cursor.emplace(cursors_, *std::move(name), key_of(sites_.find(address_.site())));
  session.consumer = consume(address_, node_);
  // MQTT delivers from the start, and keeps nothing for a client that has never connected.
  if (address_.broker != Address::Broker::amqp || !session.cursor) return true;
  if (const Result<void> ready = acquire_cursor(*session.cursor); !ready) {
    set_lag(session.consumer->lag());
    set_state(State::waiting, ready.error().message);
    return false;
  }
  session.probing = session.cursor->log().has_orphans();
  session.consumer->resume(session.cursor->position(), session.probing);
  return true;
}

Result<void> Source::acquire_cursor(Cursor& cursor) {
  const std::shared_ptr<Site> site = sites_.find(address_.site());
  if (!site) return refuse("not_found", no_site());
  try {
    return intake_.check_ready(origin()).map([&] { cursor.acquire(site->key()); });
  } catch (const StoreError& error) {
    return refuse("unavailable", error.what());
  }
}

void Source::drain(Session& session, const std::stop_token& stop) {
  const auto acquired_cursor = [&] {
    return session.cursor && session.cursor->acquired() ? &*session.cursor : nullptr;
  };
  Steady::time_point measured_at;
  bool was_busy = false;
  bool was_empty = false;
  while (!stop.stop_requested()) {
    std::vector<Message> messages = session.consumer->read();
    const bool busy = !messages.empty();
    set_warning(session.consumer->warning());
    if (Cursor* cursor = acquired_cursor()) {
      cursor->log().confirm(session.consumer->confirmed());
      // No message waited in the broker, and none was on its way here.
      if (std::exchange(was_empty, false) && !busy) cursor->log().forget_orphans();
    }
    if (busy && !settle(session, std::move(messages), stop)) return;
    const bool caught_up = std::exchange(was_busy, busy) && !busy;
    const bool due = Steady::now() - measured_at >= 1s;
    if (!caught_up && !due) continue;
    if (Cursor* cursor = acquired_cursor(); cursor && due && !busy) cursor->tidy();
    was_empty = measure(*session.consumer) == 0;
    measured_at = Steady::now();
  }
  if (Cursor* cursor = acquired_cursor()) cursor->tidy();
}

bool Source::settle(Session& session, std::vector<Message> messages, const std::stop_token& stop) {
  const std::optional<Receipt> receipt = commit(session, std::move(messages), stop);
  if (!receipt) return false;
  // Otherwise it does no harm to take one message for its equal, whose events would be duplicates anyway.
  const bool equals_matter = receipt->took_delivery_ids || !receipt->rejected.empty();
  const bool paused = (std::exchange(session.probing, false) || equals_matter) && session.consumer->pause();
  while (paused) {
    std::vector<Message> rest = session.consumer->read();
    if (rest.empty()) break;
    if (!commit(session, std::move(rest), stop)) return false;
  }
  session.consumer->acknowledge();
  if (!session.cursor) return true;
  session.cursor->log().confirm(session.consumer->confirmed());
  session.cursor->move_to(session.consumer->position());
  // Before the next delivery, which after a crash would be taken for one of these.
  if (paused) session.cursor->save();
  return true;
}

std::optional<Receipt> Source::commit(Session& session, std::vector<Message> messages,
                                      const std::stop_token& stop) {
  const std::int64_t count = std::ssize(messages);
  const Steady::time_point began = Steady::now();
  Batch batch{std::move(messages)};
  for (Backoff backoff;;) {
    Result<Receipt> receipt = try_commit(session, batch);
    if (receipt) {
      set_state(State::running);
      const MutexLock lock(mutex_);
      status_.messages += count;
      status_.accepted += receipt->accepted;
      status_.duplicates += receipt->duplicates;
      status_.rejected += std::ssize(receipt->rejected);
      status_.last_message = intake_.stores().now();
      return session.consumer ? std::optional(*std::move(receipt)) : std::nullopt;
    }
    if (session.cursor) session.cursor->check_epoch();
    set_state(State::waiting, receipt.error().message);
    hold_connection(session, Steady::now() - began);
    if (!sleep_unless_stopped(stop, backoff.fail())) return std::nullopt;
    // A commit that seemed to fail may have been made, and by now only the stored cursor can tell.
    if (session.cursor && Steady::now() - began > RedeliveryLog::kJournalRemembers) return std::nullopt;
  }
}

Result<Receipt> Source::try_commit(Session& session, Batch& batch) {
  std::optional<Cursor>& cursor = session.cursor;
  if (cursor && !cursor->acquired()) {
    if (const Result<void> ready = acquire_cursor(*cursor); !ready) return refuse(ready.error());
  }
  const std::shared_ptr<Site> site = sites_.find(address_.site());
  if (cursor) cursor->check_site(key_of(site));
  if (!site) return refuse("not_found", no_site());

  const Instant now = intake_.stores().now();
  batch.deliveries.reserve(batch.unidentified.size());
  for (Message& message : std::exchange(batch.unidentified, {})) {
    std::optional<Delivery> delivery =
        cursor ? cursor->log().identify(std::move(message), now) : std::move(message.delivery);
    if (delivery) batch.deliveries.push_back(*std::move(delivery));
  }
  Origin from = origin();
  if (cursor) from.cursor = &cursor->pack();
  Result<Receipt> receipt = intake_.take(site, batch.deliveries, from);
  try {
    // No event was appended that the cursor could have gone with.
    if (cursor && receipt && receipt->accepted == 0) cursor->save();
  } catch (const StoreError& error) {
    return refuse("unavailable", error.what());
  }
  return receipt;
}

void Source::hold_connection(Session& session, Steady::duration failing_for) {
  if (!session.consumer) return;
  try {
    set_lag(session.consumer->lag());
    if (!session.cursor || failing_for < kLongestHold) return;
  } catch (const BrokerError&) {
    if (!session.cursor) throw;
  }
  set_lag(std::nullopt);
  session.consumer.reset();
  session.claim.reset();
}

std::optional<std::int64_t> Source::measure(Consumer& consumer) {
  const std::string trouble = consumer.trouble();
  const std::optional<std::int64_t> lag = consumer.lag();
  if (!trouble.empty()) {
    set_state(State::retrying, trouble);
    return std::nullopt;
  }
  if (sites_.find(address_.site())) {
    set_state(State::running);
  } else {
    set_state(State::waiting, no_site());
  }
  set_lag(lag);
  return lag;
}

void Source::set_warning(const std::string& warning) {
  const MutexLock lock(mutex_);
  if (warning == status_.warning) return;
  status_.warning = warning;
  if (!warning.empty()) log::warn(fmt::format("source=\"{}\" {}", printable(address_.name()), warning));
}

void Source::set_lag(std::optional<std::int64_t> lag) {
  const MutexLock lock(mutex_);
  status_.lag = lag;
}

std::string Source::no_site() const {
  return fmt::format("there is no site {}; a PUT of its settings creates it", in_quotes(address_.site()));
}

std::string_view name_of(Status::State state) {
  constexpr std::array<std::string_view, 5> kNames{"connecting", "running", "waiting", "retrying", "standby"};
  return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace headcount::sources
