#include "cache/flights.hpp"

#include "redkit/errors.hpp"

namespace redkit {
namespace {

CachedValue await(const std::shared_future<CachedValue>& result, Moment deadline) {
  if (result.wait_until(deadline) == std::future_status::timeout)
    throw Timeout("another reader's load outlasted wait");
  return result.get();
}

}  // namespace

std::shared_ptr<Flights::Flight> Flights::find(std::string_view key, std::string_view token) const {
  const auto found = flights_.find(key);
  return found != flights_.end() && found->second->token == token ? found->second : nullptr;
}

CachedValue Flights::fly(std::string_view key, std::string_view token, Moment deadline,
                         const std::function<CachedValue()>& load) {
  std::unique_lock lock(mutex_);
  if (const auto other = find(key, token)) {
    lock.unlock();
    return await(std::shared_future(other->result), deadline);
  }
  const auto flight = std::make_shared<Flight>();
  flight->token = token;
  flights_.insert_or_assign(std::string(key), flight);
  lock.unlock();

  CachedValue value;
  std::exception_ptr failure;
  try {
    value = load();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (find(key, token) == flight) flights_.erase(flights_.find(key));
  lock.unlock();
  failure ? flight->promise.set_exception(failure) : flight->promise.set_value(value);
  if (failure) std::rethrow_exception(failure);
  return value;
}

std::optional<CachedValue> Flights::join(std::string_view key, std::string_view token, Moment deadline) {
  std::unique_lock lock(mutex_);
  const auto flight = find(key, token);
  lock.unlock();
  if (!flight) return std::nullopt;
  return await(std::shared_future(flight->result), deadline);
}

void Flights::close(std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = flights_.find(key); found != flights_.end()) flights_.erase(found);
}

void Flights::close_all() {
  const std::lock_guard lock(mutex_);
  flights_.clear();
}

CachedValue Flights::in_turn(Moment deadline, const std::function<CachedValue()>& load) {
  std::unique_lock lock(mutex_);
  if (!turn_freed_.wait_until(lock, deadline, [&] { return free_turns_ > 0; }))
    throw Timeout("max_loaders were running for all of wait");
  --free_turns_;
  lock.unlock();
  const std::shared_ptr<void> turn(nullptr, [&](void*) {
    lock.lock();
    ++free_turns_;
    turn_freed_.notify_one();
  });
  return load();
}

}  // namespace redkit
