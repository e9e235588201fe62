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
constexpr std::size_t kBytesPerCall = 200 * kHashBytes;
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

class BloomFilter::Rebuild {
 public:
  explicit Rebuild(const BloomFilter& filter) : filter_(filter) {}

  Task<> begin() const {
    return call_idempotent<void>(filter_.client_, lua::bloom::begin(), Key(filter_.next_key_), token_,
                                 filter_.bits_, filter_.hashes_, kRebuildPatience.count());
  }
  /// Returns whether it is time to `load`.
  bool add(std::string_view id) {
    if (wanted_) hashes_ += hash_of(id);
    return hashes_.size() >= kBytesPerCall;
  }
  Task<> load() {
    wanted_ = co_await call_idempotent<bool>(filter_.client_, lua::bloom::load(), Key(filter_.next_key_),
                                             token_, std::exchange(hashes_, std::string()), ++parts_,
                                             kRebuildPatience.count());
  }
  Task<bool> finish() {
    if (wanted_) co_await load();
    if (!wanted_) co_return false;
    co_return co_await call_idempotent<bool>(filter_.client_, lua::bloom::finish(), Key(filter_.key_),
                                             Key(filter_.next_key_), token_, parts_);
  }

 private:
  const BloomFilter& filter_;
  std::string token_ = new_token(), hashes_;
  bool wanted_ = true;
  std::int64_t parts_ = 0;
};

bool BloomFilter::rebuild(const std::function<void(const Add&)>& source) const {
  Rebuild rebuild(*this);
  rebuild.begin().get();
  source([&](std::string_view id) {
    if (rebuild.add(id)) rebuild.load().get();
  });
  return rebuild.finish().get();
}

Task<bool> BloomFilter::async_rebuild(std::function<Task<std::vector<std::string>>()> next) const {
  Rebuild rebuild(*this);
  co_await rebuild.begin();
  while (true) {
    const std::vector<std::string> ids = co_await next();
    if (ids.empty()) co_return co_await rebuild.finish();
    for (const std::string& id : ids) {
      if (rebuild.add(id)) co_await rebuild.load();
    }
  }
}

Task<> BloomFilter::async_add(std::string_view id) const { return add_hashes(hash_of(id)); }
Task<> BloomFilter::async_add_all(std::span<const std::string> ids) const {
  return add_hashes(hashes_of(ids));
}

Task<> BloomFilter::add_hashes(std::string hashes) const {
  for (std::size_t first = 0; first < hashes.size(); first += kBytesPerCall)
    co_await call_idempotent(client_, lua::bloom::add(), Key(key_), Key(next_key_),
                             hashes.substr(first, kBytesPerCall));
}

Task<BloomFilter::Answer> BloomFilter::async_check(std::string_view id) const {
  return then(check_hashes(hash_of(id)), [](const std::vector<Answer>& answers) { return answers.front(); });
}

Task<std::vector<BloomFilter::Answer>> BloomFilter::async_check_all(std::span<const std::string> ids) const {
  return check_hashes(hashes_of(ids));
}

Task<std::vector<BloomFilter::Answer>> BloomFilter::check_hashes(std::string hashes) const {
  std::vector<Answer> answers;
  for (std::size_t first = 0; first < hashes.size(); first += kBytesPerCall) {
    const std::string part = hashes.substr(first, kBytesPerCall);
    const Reply reply = co_await read(client_, lua::bloom::check(), Key(key_), part);
    for (std::size_t index = 0; index < part.size() / kHashBytes; ++index)
      answers.push_back(reply.is_nil()                ? Answer::not_ready
                        : reply[index].integer() == 1 ? Answer::maybe
                                                      : Answer::absent);
  }
  co_return answers;
}

Task<std::optional<BloomFilter::Fill>> BloomFilter::async_fill() const {
  const Reply reply = co_await read(client_, lua::bloom::fill(), Key(key_));
  if (reply.is_nil()) co_return std::nullopt;
  const double ratio = reply[2].real() / reply[0].real();
  co_return Fill{reply[0].integer(), static_cast<int>(reply[1].integer()), ratio,
                 std::pow(ratio, reply[1].real())};
}

Task<> BloomFilter::async_clear() const {
  return call_idempotent<void>(client_, "UNLINK", Key(key_), Key(next_key_));
}

}  // namespace redkit
