#include "redkit/sliced_log.hpp"

#include <atomic>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/sliced_log.hpp"

namespace redkit {
namespace {

using std::chrono::microseconds;

constexpr std::int64_t kMostSlices = 100'000;
constexpr std::size_t kSlicesPerLook = 500;
constexpr std::size_t kRecordsPerPart = 500;
constexpr std::size_t kTimeBytes = 8;
constexpr std::size_t kHeadBytes = kTimeBytes + 8 + 12;

std::string bytes_of(microseconds since_epoch) {
  return big_endian(std::max<std::int64_t>(since_epoch.count(), 0));
}

std::string member_of(Time time, std::string_view payload) {
  static std::atomic<std::uint64_t> appends = 0;
  return bytes_of(std::chrono::floor<microseconds>(time.time_since_epoch()))
      .append(big_endian(++appends))
      .append(new_token(), 0, 12)
      .append(payload);
}

/// False if `visit` has had enough.
Task<bool> read_slice(const Client& client, const Key& slice, std::string from, const std::string& to,
                      const std::function<bool(const SlicedLog::Record&)>& visit) {
  while (true) {
    const Reply part = co_await read(client, "ZRANGE", slice, from, to, "BYLEX", "LIMIT", 0, kRecordsPerPart);
    for (const Reply& item : part.array()) {
      const std::string& member = item.string();
      const microseconds time{from_big_endian(std::string_view(member).substr(0, kTimeBytes))};
      if (!visit({Time{time}, member.substr(kHeadBytes)})) co_return false;
    }
    if (part.array().size() < kRecordsPerPart) co_return true;
    from = std::string("(").append(part.array().back().string());
  }
}

}  // namespace

SlicedLog::SlicedLog(Client client, std::string_view name, Periods slices)
    : client_(std::move(client)), stem_(stem_of("log", name) + ':'), slices_(slices) {
  check_periods(slices);
  require(slices.keep / slices.length <= kMostSlices, "keep", "must be at most 100,000 times the length");
}

Task<> SlicedLog::async_append(Text payload) const {
  // With a short `keep`, the slice may end on the way.
  for (int tries = 0; tries < 2; ++tries) {
    const Time present = co_await client_.async_now();
    const bool appended = co_await async_append_at(present, payload);
    if (appended) co_return;
  }
  throw Unavailable("the slice expired before the record came; keep is too short");
}

Task<bool> SlicedLog::async_append_at(Time time, Text payload) const {
  const Time present = co_await client_.async_now();
  require(time >= Time{} && unix_ms(time) <= unix_ms(present) + (slices_.keep + slices_.length).count(),
          "time", "must be from 1970 on, and at most keep and one slice ahead");
  const Period slice(slices_, time);
  co_return co_await call_idempotent<bool>(client_, lua::sliced_log::append(),
                                           Key(stem_ + std::to_string(slice.start)), member_of(time, payload),
                                           slice.expiry);
}

Task<> SlicedLog::async_read(Time from, Time to, std::function<bool(const Record&)> visit) const {
  const Time present = co_await client_.async_now();
  const Duration reach = slices_.keep + 2 * slices_.length;
  const std::string lowest =
      std::string("[").append(bytes_of(std::chrono::floor<microseconds>(from.time_since_epoch())));
  const std::string end =
      std::string("(").append(bytes_of(std::chrono::floor<microseconds>(to.time_since_epoch())));
  const std::int64_t last = std::min(unix_ms(to), unix_ms(present) + reach.count());

  std::int64_t start = Period(slices_, std::max(from, present - reach)).start;
  while (start <= last) {
    // Many slices may be empty, so a run of them is looked at in one round trip.
    std::vector<Key> keys;
    std::vector<Command> looks;
    for (; start <= last && keys.size() < kSlicesPerLook; start += slices_.length.count())
      looks.emplace_back("EXISTS", keys.emplace_back(stem_ + std::to_string(start))).read_only();
    const std::vector<Reply> exists = co_await client_.async_pipeline(std::move(looks));
    for (std::size_t index = 0; index < keys.size(); ++index) {
      if (exists[index].integer() == 0) continue;
      const bool wants_more = co_await read_slice(client_, keys[index], lowest, end, visit);
      if (!wants_more) co_return;
    }
  }
}

}  // namespace redkit
