#include "redkit/lock.hpp"

#include <map>

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lock/acquisition.hpp"

namespace redkit {
namespace {

/// What this thread holds of reentrant locks, by the client's connections and the full key.
using HoldId = std::pair<const TaskThread*, std::string>;
thread_local std::map<HoldId, std::weak_ptr<Hold::State>> held_here;

}  // namespace

Lock::Lock(Client client, std::string_view name, LockOptions options)
    : client_(std::move(client)), key_(stem_of("lock", name)), options_(std::move(options)) {
  check(options_);
}

Attempt Lock::acquire(Duration wait, const std::stop_token& stop) const {
  if (!options_.reentrant) return async_acquire(wait).get(stop);
  std::erase_if(held_here, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Hold::State>& own = held_here[{&timers_of(client_), client_.prefix() + key_}];
  std::shared_ptr<Hold::State> state = own.lock();
  if (!state || !state->enter_again())
    own = state = take(client_, {key_, options_.lease}, options_, wait).get(stop);
  return attempt_of(std::move(state));
}

Task<Attempt> Lock::async_acquire(Duration wait) const& {
  require(!options_.reentrant, "reentrant", "goes by the thread, so it cannot be used with async_acquire");
  return then(take(client_, {key_, options_.lease}, options_, wait), attempt_of);
}

Task<std::optional<Lock::Holder>> Lock::async_holder() const {
  const Reply reply = co_await read(client_, "HMGET", Key(key_), "label", "fence");
  if (reply[0].is_nil()) co_return std::nullopt;
  co_return Holder{reply[0].string(), reply[1].integer()};
}

}  // namespace redkit
