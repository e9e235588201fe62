#include "cache/flights.hpp"

#include <algorithm>

#include "base/tasks.hpp"

namespace redkit {

struct Flights::Flight {
  std::string token;
  std::shared_ptr<Bell> owner = std::make_shared<Bell>();
  std::atomic<bool> needs_no_turn = false;
  std::vector<std::shared_ptr<Bell>> readers;  ///< Under the mutex.
  std::atomic<bool> landed = false;
  /// Once it has landed. With neither, it was cancelled.
  std::optional<CachedValue> value;
  std::exception_ptr failure;
};

std::shared_ptr<Flights::Flight> Flights::find(std::string_view key, std::string_view token) const {
  const auto found = flights_.find(key);
  return found != flights_.end() && found->second->token == token ? found->second : nullptr;
}

bool Flights::is_within_loader(const Context& context) const {
  return std::ranges::count(context.loading, this) > 0;
}

Task<CachedValue> Flights::fly(std::string_view key, std::string_view token, Moment deadline,
                               const Load& load) {
  const Context& context = co_await ThisContext();
  const auto flight = std::make_shared<Flight>();
  flight->token = token;
  while (true) {
    {
      const std::lock_guard lock(mutex_);
      if (!find(key, token)) {
        flights_.insert_or_assign(std::string(key), flight);
        break;
      }
    }
    const std::optional<CachedValue> value = co_await join(key, token, deadline);
    if (value) co_return *value;
  }
  // It also lands if this task is destroyed on the way.
  const std::shared_ptr<Flight> landing(flight.get(), [this, key](Flight* own) { land(key, *own); });
  try {
    flight->value = co_await load(*flight);
  } catch (...) {
    if (!context.stop.stop_requested()) flight->failure = std::current_exception();
    throw;
  }
  co_return *flight->value;
}

void Flights::land(std::string_view key, Flight& flight) {
  std::unique_lock lock(mutex_);
  if (find(key, flight.token).get() == &flight) flights_.erase(flights_.find(key));
  flight.landed = true;
  const std::vector<std::shared_ptr<Bell>> readers = std::move(flight.readers);
  lock.unlock();
  for (const std::shared_ptr<Bell>& reader : readers) reader->ring();
}

Task<std::optional<CachedValue>> Flights::join(std::string_view key, std::string_view token,
                                               Moment deadline) {
  const Context& context = co_await ThisContext();
  const auto bell = std::make_shared<Bell>();
  std::shared_ptr<Flight> flight;
  {
    const std::lock_guard lock(mutex_);
    flight = find(key, token);
    if (flight) flight->readers.push_back(bell);
  }
  if (!flight) co_return std::nullopt;
  if (is_within_loader(context) && !flight->needs_no_turn.exchange(true)) flight->owner->ring();
  const bool landed = co_await bell->wait_for(timers_, deadline, [&] { return flight->landed.load(); });
  if (!landed) {
    throw_if_cancelled(context);
    throw Timeout("another reader's load outlasted wait");
  }
  if (flight->failure) std::rethrow_exception(flight->failure);
  co_return flight->value;
}

void Flights::close(std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = flights_.find(key); found != flights_.end()) flights_.erase(found);
}

void Flights::close_all() {
  const std::lock_guard lock(mutex_);
  flights_.clear();
}

Task<CachedValue> Flights::in_turn(Flight& flight, Moment deadline,
                                   const std::function<Task<CachedValue>()>& loader) {
  Context context = co_await ThisContext();
  std::optional<Turns::Ticket> ticket;
  if (!is_within_loader(context)) {
    ticket.emplace(turns_, flight.owner);
    const bool may_load = co_await flight.owner->wait_for(
        timers_, deadline, [&] { return ticket->granted() || flight.needs_no_turn; });
    if (!may_load) {
      throw_if_cancelled(context);
      throw Timeout("max_loaders were running for all of wait");
    }
    context.loading.push_back(this);
  }
  co_return co_await loader().in(context);
}

}  // namespace redkit
