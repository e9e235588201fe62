#include <fmt/format.h>

#include <redkit/list_queue.hpp>
#include <redkit/stream_queue.hpp>

#include "base/log.hpp"
#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "ingest/sources/consumer.hpp"
#include "sites/redis_needs.hpp"

namespace headcount::sources {
namespace {

/// The most that redkit takes at once.
constexpr std::size_t kTake = 1000;

/// It connects at its first use.
redkit::Client client_of(const Address& address) {
  return redkit::Client(
      fmt::format("{}://{}{}{}", address.scheme, address.hosts, address.path.empty() ? "" : "/",
                  address.path),
      {.timeout = std::chrono::seconds{2},
       .name = "headcount-source",
       .user = address.option("user"),
       .password = address.option("password"),
       .sentinel_user = address.option("sentinel_user"),
       .sentinel_password = address.option("sentinel_password"),
       .ca_file = address.option("ca_file"),
       .cert_file = address.option("cert_file"),
       .key_file = address.option("key_file"),
       .on_warning = [](std::string_view what) { log::warn("Redis: " + printable(what)); }});
}

std::unique_ptr<redkit::Queue> queue_of(const redkit::Client& client, const Address& address) {
  const auto lease =
      std::chrono::ceil<redkit::Duration>(parse_duration(address.option("lease", "10s"), "lease").value());
  // A message is only delivered again for want of a server or a journal, which is never its own fault.
  constexpr int kForEver = 1'000'000'000;
  if (const std::string stream = address.option("stream"); !stream.empty()) {
    return std::make_unique<redkit::StreamQueue>(
        client, stream,
        redkit::StreamQueueOptions{
            .group = address.group(), .field = "event", .lease = lease, .max_deliveries = kForEver});
  }
  return std::make_unique<redkit::ListQueue>(
      client, address.option("list"),
      redkit::ListQueueOptions{
          .lease = lease, .max_deliveries = kForEver, .pushed_right = address.option("pushed") == "right"});
}

RedisNeeds needs_of(const Address& address) {
  if (const std::string stream = address.option("stream"); !stream.empty())
    return RedisNeeds::of_stream(stream);
  return RedisNeeds::of_list(address.option("list"), address.option("pushed") == "right");
}

/// Throws redkit::Error.
std::optional<Obstacle> obstacle_in(const redkit::Client& client, const Address& address) {
  RedisShortfall shortfall = shortfall_of(client, needs_of(address));
  if (shortfall.cause.empty()) return std::nullopt;
  // Redis 6.2 has all the commands for a list.
  return Obstacle{std::move(shortfall.cause),
                  shortfall.stops_work || (shortfall.too_old && address.option("list").empty())};
}

class RedisConsumer final : public Consumer {
 public:
  explicit RedisConsumer(const Address& address)
      : key_(address.option("stream", address.option("list"))),
        stem_(as_identity(key_) + ":"),
        needs_(needs_of(address)),
        client_(client_of(address)),
        queue_(queue_of(client_, address)) {
    // Before any read, or a source that may read but not acknowledge would get the same messages for ever.
    const std::optional<Obstacle> obstacle = from_broker([&] { return obstacle_in(client_, address); });
    if (obstacle && obstacle->certain) throw BrokerError(obstacle->cause);
    from_broker([&] { return queue_->size(); });
  }

  std::vector<Message> read() override {
    std::vector<Message> messages;
    std::size_t bytes = 0;
    for (bool more = true; more && messages.size() < kBatch && bytes < kBatchBytes;) {
      std::vector<redkit::Job> jobs =
          from_broker([&] { return queue_->take(kTake, messages.empty() ? kWait : redkit::Duration{}); });
      more = jobs.size() == kTake;
      for (redkit::Job& job : jobs) {
        bytes += job.payload.size();
        messages.push_back({{.payload = payload_of(job), .envelope = {key_}, .identity = stem_ + job.id}});
        taken_.push_back(std::move(job));
      }
    }
    return messages;
  }

  void acknowledge() override {
    for (std::span rest(taken_); !rest.empty(); rest = rest.subspan(std::min(kTake, rest.size())))
      from_broker([&] { queue_->acknowledge_all(rest.first(std::min(kTake, rest.size()))); });
    taken_.clear();
  }

  std::optional<std::int64_t> lag() override {
    const redkit::QueueSize size = from_broker([&] { return queue_->size(); });
    return size.waiting + size.taken;
  }

 private:
  template <class Call>
  std::invoke_result_t<Call> from_broker(const Call& call) const {
    try {
      return call();
    } catch (const redkit::Error& error) {
      throw BrokerError(explain(error, client_, needs_));
    }
  }

  /// An entry without the field `event` must not pass for an empty message, so it is its other fields, as
  /// text.
  static std::string payload_of(redkit::Job& job) {
    if (!job.payload.empty() || job.fields.empty()) return std::move(job.payload);
    std::string text = "no field \"event\", only:";
    for (const auto& [name, value] : job.fields) text += fmt::format(" {}={}", name, value);
    return text;
  }

  std::string key_;
  std::string stem_;
  RedisNeeds needs_;
  redkit::Client client_;
  std::unique_ptr<redkit::Queue> queue_;
  std::vector<redkit::Job> taken_;
};

}  // namespace

Result<void> check_redis(const Address& address) {
  try {
    queue_of(client_of(address), address);
    return {};
  } catch (const std::exception& error) {
    return refuse("bad_value", error.what());
  }
}

std::optional<Obstacle> obstacle_to_redis(const Address& address) {
  try {
    return obstacle_in(client_of(address), address);
  } catch (const redkit::Error& error) {
    return Obstacle{error.what()};
  }
}

std::unique_ptr<Consumer> consume_redis(const Address& address) {
  return std::make_unique<RedisConsumer>(address);
}

}  // namespace headcount::sources
