#include "redkit/write_behind.hpp"

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/write_behind.hpp"

namespace redkit {
namespace {

constexpr Duration kReplicaTimeout{1000};

/// Nothing if another flusher has closed it meanwhile.
std::optional<WriteBehindCounters::Batch> read_batch(const Client& client, const Key& batch_key,
                                                     const Key& number_key, std::int64_t number) {
  WriteBehindCounters::Batch batch{number, {}};
  std::string cursor = "0";
  while (true) {
    const Reply part =
        call_idempotent(client, lua::write_behind::read(), batch_key, number_key, number, cursor);
    if (part.is_nil()) return std::nullopt;
    for (std::size_t index = 0; index < part[1].array().size(); index += 2)
      batch.amounts[part[1][index].string()] = part[1][index + 1].integer();
    // Not the cursor's end: a scan that goes on at another server skips some, and then starts over.
    if (std::ssize(batch.amounts) >= part[2].integer()) return batch;
    cursor = part[0].string();
  }
}

}  // namespace

WriteBehindCounters::WriteBehindCounters(Client client, std::string_view name, WriteBehindOptions options)
    : client_(std::move(client)), stem_(tagged_stem_of("behind", name)), options_(options) {
  check_range("replicas", options.replicas, 0);
}

void WriteBehindCounters::add(std::string_view counter, std::int64_t amount) const {
  client_.call("HINCRBY", Key(stem_), counter, amount);
}

void WriteBehindCounters::add_all(const Amounts& amounts) const {
  if (amounts.empty()) return;
  std::vector<Command> commands;
  commands.reserve(amounts.size());
  for (const auto& [counter, amount] : amounts) commands.emplace_back("HINCRBY", Key(stem_), counter, amount);
  for (const Reply& reply : client_.transaction(commands)) reply.check();
}

std::int64_t WriteBehindCounters::unflushed(std::string_view counter, std::int64_t recorded_batch) const {
  const Reply replies = call_idempotent(client_, lua::write_behind::look(), Key(stem_), Key(stem_ + ":batch"),
                                        Key(stem_ + ":number"), counter);
  const auto value = [&](std::size_t index) {
    return replies[index].is_nil() ? 0 : replies[index].integer();
  };
  return value(0) + (value(2) > recorded_batch ? value(1) : 0);
}

int WriteBehindCounters::flush(const Store& store) const {
  const Key batch_key(stem_ + ":batch");
  const Key number_key(stem_ + ":number");
  int stored = 0;
  // The first may be a batch that another flusher left open, and the second then holds the rest.
  for (int round = 0; round < 2; ++round) {
    const Reply opened = client_.call(Command(lua::write_behind::open(), Key(stem_), batch_key, number_key)
                                          .idempotent()
                                          .replicated(options_.replicas, kReplicaTimeout));
    if (opened.is_nil()) break;
    if (const auto batch = read_batch(client_, batch_key, number_key, opened[0].integer())) {
      store(*batch);
      ++stored;
      call_idempotent(client_, lua::write_behind::close(), batch_key, number_key, batch->number);
    }
    if (opened[1].integer() == 1) break;
  }
  return stored;
}

void WriteBehindCounters::flush_every(Duration interval, const Store& store,
                                      const std::stop_token& stop) const {
  check_positive("interval", interval);
  for (bool going = true; going;) {
    going = sleep_until(after(interval), stop);
    try {
      flush(store);
    } catch (...) {
      warn(client_, "cannot flush " + stem_ + ": " + current_exception_text());
    }
  }
}

}  // namespace redkit
