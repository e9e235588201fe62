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

void DistinctCounter::add(std::string_view bucket, std::string_view id) const {
  const std::string one(id);
  add(bucket, {&one, 1});
}

void DistinctCounter::add(std::string_view bucket, std::span<const std::string> ids) const {
  if (options_.kind == Kind::bitmap) {
    for (const std::string& id : ids) check_bit(id, options_);
  }
  const char* verb = options_.kind == Kind::set ? "SADD" : options_.kind == Kind::bitmap ? "SETBIT" : "PFADD";
  in_parts(ids, kMostInScript, [&](std::span<const std::string> part) {
    Command command(lua::distinct::add(), key_of(bucket), verb, options_.ttl.count());
    for (const std::string& id : part) command.add(id);
    client_.call(command.idempotent());
  });
}

bool DistinctCounter::contains(std::string_view bucket, std::string_view id) const {
  require(options_.kind != Kind::hyperloglog, "kind", "must be set or bitmap: a HyperLogLog keeps no id");
  if (options_.kind == Kind::bitmap) check_bit(id, options_);
  return call_idempotent(client_, options_.kind == Kind::set ? "SISMEMBER" : "GETBIT", key_of(bucket), id)
             .integer() == 1;
}

std::int64_t DistinctCounter::count(std::string_view bucket) const {
  const char* verb = options_.kind == Kind::set      ? "SCARD"
                     : options_.kind == Kind::bitmap ? "BITCOUNT"
                                                     : "PFCOUNT";
  return call_idempotent(client_, verb, key_of(bucket)).integer();
}

std::int64_t DistinctCounter::count_union(std::span<const std::string> buckets) const {
  require(buckets.size() <= kMostInScript, "buckets", "must be at most 1,000");
  if (buckets.empty()) return 0;
  Command command = options_.kind == Kind::hyperloglog
                        ? Command("PFCOUNT")
                        : Command(lua::distinct::unite(), Key(stem_ + ":work"), kind_name(options_.kind));
  for (const std::string& bucket : buckets) command.add(key_of(bucket));
  return client_.call(command.idempotent()).integer();
}

void DistinctCounter::clear(std::string_view bucket) const {
  call_idempotent(client_, "UNLINK", key_of(bucket));
}

std::string DistinctCounter::sketch(std::string_view bucket) const {
  require(options_.kind == Kind::hyperloglog, "kind", "must be hyperloglog for a sketch");
  return call_idempotent(client_, "GET", key_of(bucket)).optional_string().value_or("");
}

void DistinctCounter::merge_sketch(std::string_view bucket, std::string_view sketch) const {
  require(options_.kind == Kind::hyperloglog, "kind", "must be hyperloglog for a sketch");
  if (sketch.empty()) return;
  call_idempotent(client_, lua::distinct::merge(), key_of(bucket), Key(stem_ + ":work"), sketch,
                  options_.ttl.count());
}

}  // namespace redkit
