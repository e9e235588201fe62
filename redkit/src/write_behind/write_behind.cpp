#include "redkit/write_behind.hpp"

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/write_behind.hpp"

namespace redkit {
namespace {

constexpr Duration kReplicaTimeout{1000};

/// Nothing if another flusher has closed it meanwhile.
Task<std::optional<WriteBehindCounters::Batch>> read_batch(const Client& client, const Key& batch_key,
                                                           const Key& number_key, std::int64_t number) {
  WriteBehindCounters::Batch batch{number, {}};
  std::string cursor = "0";
  while (true) {
    const Reply part =
        co_await read(client, lua::write_behind::read(), batch_key, number_key, number, cursor);
    if (part.is_nil()) co_return std::nullopt;
    for (std::size_t index = 0; index < part[1].array().size(); index += 2)
      batch.amounts[part[1][index].string()] = part[1][index + 1].integer();
    // Not the cursor's end: a scan that goes on at another server skips some, and then starts over.
    if (std::ssize(batch.amounts) >= part[2].integer()) co_return batch;
    cursor = part[0].string();
  }
}

}  // namespace

WriteBehindCounters::WriteBehindCounters(Client client, std::string_view name, WriteBehindOptions options)
    : client_(std::move(client)), stem_(tagged_stem_of("behind", name)), options_(options) {
  check_range("replicas", options.replicas, 0);
}

Task<> WriteBehindCounters::async_add(std::string_view counter, std::int64_t amount) const {
  return client_.async_call<void>("HINCRBY", Key(stem_), counter, amount);
}

Task<> WriteBehindCounters::async_add_all(const Amounts& amounts) const {
  std::vector<Command> commands;
  commands.reserve(amounts.size());
  for (const auto& [counter, amount] : amounts) commands.emplace_back("HINCRBY", Key(stem_), counter, amount);
  return then(client_.async_transaction(std::move(commands)), [](const std::vector<Reply>& replies) {
    for (const Reply& reply : replies) reply.check();
  });
}

Task<std::int64_t> WriteBehindCounters::async_unflushed(std::string_view counter,
                                                        std::int64_t recorded_batch) const {
  return then(read(client_, lua::write_behind::look(), Key(stem_), Key(stem_ + ":batch"),
                   Key(stem_ + ":number"), counter),
              [recorded_batch](const Reply& replies) {
                const auto value = [&](std::size_t index) {
                  return replies[index].is_nil() ? 0 : replies[index].integer();
                };
                return value(0) + (value(2) > recorded_batch ? value(1) : 0);
              });
}

int WriteBehindCounters::flush(const Store& store) const { return async_flush(returning_task(store)).get(); }

Task<int> WriteBehindCounters::async_flush(AsyncStore store) const {
  const Key batch_key(stem_ + ":batch");
  const Key number_key(stem_ + ":number");
  Command open(lua::write_behind::open(), Key(stem_), batch_key, number_key);
  open.idempotent().replicated(options_.replicas, kReplicaTimeout);
  int stored = 0;
  // The first may be a batch that another flusher left open, and the second then holds the rest.
  for (int round = 0; round < 2; ++round) {
    const Reply opened = co_await client_.async_call(open);
    if (opened.is_nil()) break;
    const std::optional<Batch> batch =
        co_await read_batch(client_, batch_key, number_key, opened[0].integer());
    if (batch) {
      co_await shielded(store(*batch));
      ++stored;
      co_await shielded(
          call_idempotent(client_, lua::write_behind::close(), batch_key, number_key, batch->number));
    }
    if (opened[1].integer() == 1) break;
  }
  co_return stored;
}

void WriteBehindCounters::flush_every(Duration interval, const Store& store,
                                      const std::stop_token& stop) const {
  async_flush_every(interval, returning_task(store)).get(stop);
}

Task<> WriteBehindCounters::async_flush_every(Duration interval, AsyncStore store) const {
  check_positive("interval", interval);
  for (bool going = true; going;) {
    going = co_await sleep_until(timers_of(client_), after(interval));
    try {
      co_await shielded(async_flush(store));
    } catch (...) {
      warn(client_, "cannot flush " + stem_ + ": " + current_exception_text());
    }
  }
}

}  // namespace redkit
