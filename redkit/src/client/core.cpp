#include "client/core.hpp"

#include <cstdio>

#include "base/clock.hpp"
#include "client/background.hpp"

namespace redkit {
namespace {

constexpr std::chrono::seconds kClockLife{10};

void print_warning(std::string_view message) {
  std::fprintf(stderr, "redkit: %.*s\n", static_cast<int>(message.size()), message.data());
}

/// Runs `task` on the loop when the last copy goes.
std::shared_ptr<void> handle_for(const Client& client, Driver::Task task) {
  return {nullptr, [client, last = std::move(task)](void*) { Core::of(client).driver().post(last); }};
}

}  // namespace

Core::Core(Config config)
    : config_(std::move(config)),
      warn_(std::make_shared<const Warn>(config_.on_warning ? config_.on_warning : print_warning)) {
  driver_.post([this](Network& network) {
    network.discovery.observers().emplace_back([this, &discovery = network.discovery](Discovery::News news) {
      if (news == Discovery::News::changed) note_topology(discovery.topology());
    });
    network.router.events = {[this] { reconnections_.note_connected(); },
                             [this] { timers_.post(reconnections_.note_disconnected()); }};
  });
}

std::vector<Address> Core::primaries() {
  const std::lock_guard lock(mutex_);
  return primaries_;
}

void Core::note_topology(const Topology& topology) {
  {
    const std::lock_guard lock(mutex_);
    primaries_ = topology.primaries();
  }
  is_one_server_ = !topology.is_cluster();
  if (!topology.is_cluster()) return;
  for (std::size_t slot = 0; slot < kSlots; ++slot) {
    const Address* owner = topology.owner_of(slot);
    shards_[slot].store(owner ? owner - topology.primaries().data() : UINT8_MAX, std::memory_order_relaxed);
  }
  is_cluster_ = true;
}

std::uint8_t Core::shard_of(std::string_view prefix, std::string_view key) const {
  return is_cluster_ ? shards_[slot_of(prefix, key)].load(std::memory_order_relaxed) : 0;
}

void Core::call_back(std::function<void()> function) {
  callbacks_.post([warn = warn_, run = std::move(function)] {
    try {
      run();
    } catch (...) {
      try {
        (*warn)("a callback threw: " + current_exception_text());
      } catch (...) {
        print_warning("on_warning threw: " + current_exception_text());
      }
    }
  });
}

void Core::warn(std::string message) {
  if (callbacks_.backlog() < config_.max_pending)
    call_back([warn = warn_, text = std::move(message)] { (*warn)(text); });
}

std::shared_ptr<void> Core::listen(const Client& client, const Channels::Topic& topic,
                                   Channels::Listener listener) {
  Core& core = of(client);
  const std::uint64_t id = ++core.last_id_;
  core.driver_.post(
      [id, topic, own = std::move(listener)](Network& network) { network.channels.add(id, topic, own); });
  return handle_for(client, [id, topic](Network& network) { network.channels.remove(id, topic); });
}

std::shared_ptr<void> Core::watch(const Client& client, Watch::Watcher watcher) {
  Core& core = of(client);
  const std::uint64_t id = ++core.last_id_;
  core.driver_.post([id, own = std::move(watcher)](Network& network) {
    network.watches.try_emplace(id, network.loop, network.discovery, own);
  });
  return handle_for(client, [id](Network& network) { network.watches.erase(id); });
}

std::optional<Time> Core::server_time() {
  const std::lock_guard lock(mutex_);
  if (now() > clock_read_at_ + kClockLife) return std::nullopt;
  return clock_ + std::chrono::duration_cast<Time::duration>(now() - clock_read_at_);
}

Time Core::note_server_time(Time time) {
  const std::lock_guard lock(mutex_);
  const Moment read_at = now();
  // The reading is behind by the reply's delay. Time must not step back by so little.
  const bool known = clock_read_at_ != Moment::min();
  const Time expected =
      known ? clock_ + std::chrono::duration_cast<Time::duration>(read_at - clock_read_at_) : time;
  clock_read_at_ = read_at;
  return clock_ = expected > time && expected - time < Duration{100} ? expected : time;
}

}  // namespace redkit
