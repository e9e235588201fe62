#include "redkit/bloom_filter.hpp"

#include <cmath>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/bloom.hpp"

namespace redkit {
namespace {

constexpr std::size_t kHashBytes = 12;
/// About 3 ms of the server's time.
constexpr std::size_t kIdsPerCall = 200;
/// A string's limit, less the header.
constexpr double kMostBits = 4'294'967'296.0 - 512;
constexpr double kLeastBits = 1024;
/// What a rebuild has built goes after this if it makes no progress.
constexpr Duration kRebuildPatience = std::chrono::hours{1};

std::string hash_of(std::string_view id) { return sha1_of(id).substr(0, kHashBytes); }

std::string hashes_of(std::span<const std::string> ids) {
  std::string hashes;
  for (const std::string& id : ids) hashes += hash_of(id);
  return hashes;
}

}  // namespace

BloomFilter::BloomFilter(Client client, std::string_view name, BloomOptions options)
    : client_(std::move(client)), key_(tagged_stem_of("bloom", name)), next_key_(key_ + ":next") {
  check_range("capacity", options.capacity, 1);
  require(options.error_rate >= 1e-12 && options.error_rate < 1, "error_rate",
          "must be at least 1e-12 and below 1");
  hashes_ = std::max(1, static_cast<int>(std::lround(-std::log2(options.error_rate))));
  // The size at which a whole number of hashes gives that rate.
  const double bits = std::ceil(-hashes_ * static_cast<double>(options.capacity) /
                                std::log1p(-std::pow(options.error_rate, 1.0 / hashes_)));
  require(bits <= kMostBits, "capacity", "needs more than the 512 MiB that a key holds, at this error_rate");
  bits_ = static_cast<std::int64_t>(std::max(bits, kLeastBits));
}

BloomFilter BloomFilter::with_timeout(Duration timeout) const {
  BloomFilter copy = *this;
  copy.client_ = client_.with_timeout(timeout);
  return copy;
}

bool BloomFilter::rebuild(const std::function<void(const Add&)>& source) const {
  const std::string token = new_token();
  call_idempotent(client_, lua::bloom::begin(), Key(next_key_), token, bits_, hashes_,
                  kRebuildPatience.count());
  std::string hashes;
  bool wanted = true;
  std::int64_t parts = 0;
  const auto load = [&] {
    wanted = call_idempotent(client_, lua::bloom::load(), Key(next_key_), token, hashes, ++parts,
                             kRebuildPatience.count())
                 .integer() == 1;
    hashes.clear();
  };
  source([&](std::string_view id) {
    if (!wanted) return;
    hashes += hash_of(id);
    if (hashes.size() >= kIdsPerCall * kHashBytes) load();
  });
  if (wanted) load();
  return wanted &&
         call_idempotent(client_, lua::bloom::finish(), Key(key_), Key(next_key_), token, parts).integer() ==
             1;
}

void BloomFilter::add(std::string_view id) const {
  call_idempotent(client_, lua::bloom::add(), Key(key_), Key(next_key_), hash_of(id));
}

void BloomFilter::add_all(std::span<const std::string> ids) const {
  in_parts(ids, kIdsPerCall, [&](std::span<const std::string> part) {
    call_idempotent(client_, lua::bloom::add(), Key(key_), Key(next_key_), hashes_of(part));
  });
}

BloomFilter::Answer BloomFilter::check(std::string_view id) const {
  const std::string one(id);
  return check_all({&one, 1}).front();
}

std::vector<BloomFilter::Answer> BloomFilter::check_all(std::span<const std::string> ids) const {
  std::vector<Answer> answers;
  in_parts(ids, kIdsPerCall, [&](std::span<const std::string> part) {
    const Reply reply = call_idempotent(client_, lua::bloom::check(), Key(key_), hashes_of(part));
    for (std::size_t index = 0; index < part.size(); ++index)
      answers.push_back(reply.is_nil()                ? Answer::not_ready
                        : reply[index].integer() == 1 ? Answer::maybe
                                                      : Answer::absent);
  });
  return answers;
}

std::optional<BloomFilter::Fill> BloomFilter::fill() const {
  const Reply reply = call_idempotent(client_, lua::bloom::fill(), Key(key_));
  if (reply.is_nil()) return std::nullopt;
  const double ratio = reply[2].real() / reply[0].real();
  return Fill{reply[0].integer(), static_cast<int>(reply[1].integer()), ratio,
              std::pow(ratio, reply[1].real())};
}

void BloomFilter::clear() const { call_idempotent(client_, "UNLINK", Key(key_), Key(next_key_)); }

}  // namespace redkit
