#include "redkit/distinct.hpp"

#include <charconv>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/distinct.hpp"

namespace redkit {
namespace {

using Kind = DistinctOptions::Kind;

/// Lua's `unpack` fails near 8,000 values.
constexpr std::size_t kMostInScript = 1'000;

/// "007" is refused too: as a number it would be one id with "7".
void check_bit(std::string_view id, const DistinctOptions& options) {
  std::uint32_t number = 0;
  std::from_chars(id.data(), id.data() + id.size(), number);
  if (number <= options.max_id && std::to_string(number) == id) return;
  throw BadOption("id", "must be a whole number up to max_id, " + std::to_string(options.max_id) +
                            ", with no leading zero");
}

std::string_view kind_name(Kind kind) {
  return kind == Kind::set ? "set" : kind == Kind::bitmap ? "bitmap" : "hll";
}

}  // namespace

DistinctCounter::DistinctCounter(Client client, std::string_view name, DistinctOptions options)
    : client_(std::move(client)), stem_(tagged_stem_of("distinct", name)), options_(options) {
  check_not_negative("ttl", options.ttl);
}

Key DistinctCounter::key_of(std::string_view bucket) const {
  return Key(std::string(stem_).append(":").append(kind_name(options_.kind)).append(":").append(bucket));
}

Task<> DistinctCounter::async_add(std::string_view bucket, std::string_view id) const {
  const std::string one(id);
  return async_add(bucket, {&one, 1});
}

Task<> DistinctCounter::async_add(std::string_view bucket, std::span<const std::string> ids) const {
  if (options_.kind == Kind::bitmap) {
    for (const std::string& id : ids) check_bit(id, options_);
  }
  const char* verb = options_.kind == Kind::set ? "SADD" : options_.kind == Kind::bitmap ? "SETBIT" : "PFADD";
  std::vector<Command> commands;
  for (const std::span<const std::string> part : parts_of(ids, kMostInScript)) {
    Command& command =
        commands.emplace_back(lua::distinct::add(), key_of(bucket), verb, options_.ttl.count()).idempotent();
    for (const std::string& id : part) command.add(id);
  }
  return call_in_turn(client_, std::move(commands));
}

Task<bool> DistinctCounter::async_contains(std::string_view bucket, std::string_view id) const {
  require(options_.kind != Kind::hyperloglog, "kind", "must be set or bitmap: a HyperLogLog keeps no id");
  if (options_.kind == Kind::bitmap) check_bit(id, options_);
  return read<bool>(client_, options_.kind == Kind::set ? "SISMEMBER" : "GETBIT", key_of(bucket), id);
}

Task<std::int64_t> DistinctCounter::async_count(std::string_view bucket) const {
  const char* verb = options_.kind == Kind::set      ? "SCARD"
                     : options_.kind == Kind::bitmap ? "BITCOUNT"
                                                     : "PFCOUNT";
  return read<std::int64_t>(client_, verb, key_of(bucket));
}

Task<std::int64_t> DistinctCounter::async_count_union(std::vector<std::string> buckets) const {
  require(buckets.size() <= kMostInScript, "buckets", "must be at most 1,000");
  if (buckets.empty()) co_return 0;
  Command command = options_.kind == Kind::hyperloglog
                        ? Command("PFCOUNT")
                        : Command(lua::distinct::unite(), Key(stem_ + ":work"), kind_name(options_.kind));
  for (const std::string& bucket : buckets) command.add(key_of(bucket));
  co_return co_await client_.async_call<std::int64_t>(command.read_only());
}

Task<> DistinctCounter::async_clear(std::string_view bucket) const {
  return call_idempotent<void>(client_, "UNLINK", key_of(bucket));
}

Task<std::string> DistinctCounter::async_sketch(std::string_view bucket) const {
  require(options_.kind == Kind::hyperloglog, "kind", "must be hyperloglog for a sketch");
  return then(read(client_, "GET", key_of(bucket)),
              [](const Reply& reply) { return reply.optional_string().value_or(""); });
}

Task<> DistinctCounter::async_merge_sketch(Text bucket, Text sketch) const {
  require(options_.kind == Kind::hyperloglog, "kind", "must be hyperloglog for a sketch");
  if (sketch.empty()) co_return;
  co_await call_idempotent(client_, lua::distinct::merge(), key_of(bucket), Key(stem_ + ":work"),
                           std::string(std::move(sketch)), options_.ttl.count());
}

}  // namespace redkit
