// An offset is stored only by `acknowledge`. librdkafka commits stored offsets in the background, before it
// gives up a partition, and when it closes. It also sends heartbeats and reconnects by itself.

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include <array>
#include <map>

#include "ingest/sources/consumer.hpp"

namespace headcount::sources {
namespace {

using Configuration = std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)>;
using Partitions =
    std::unique_ptr<rd_kafka_topic_partition_list_t, void (*)(rd_kafka_topic_partition_list_t*)>;

Partitions partitions(rd_kafka_topic_partition_list_t* list = rd_kafka_topic_partition_list_new(1)) {
  return {list, rd_kafka_topic_partition_list_destroy};
}

Result<Configuration> configuration_of(const Address& address) {
  const bool sasl = !address.option("user").empty();
  std::map<std::string, std::string> properties{
      {"client.id", "headcount"},
      {"auto.offset.reset", "earliest"},
      // How long the partitions of a node that has died wait for another.
      {"session.timeout.ms", "10000"},
      {"auto.commit.interval.ms", "500"},
      {"fetch.wait.max.ms", "100"},
      // A full queue stops the fetching for a whole second, so only its bytes are limited.
      {"queued.min.messages", "1000000"},
      {"reconnect.backoff.max.ms", "5000"},
      {"topic.metadata.refresh.interval.ms", "10000"},
      {"log_level", "0"},
      {"security.protocol", fmt::format("{}{}", sasl ? "sasl_" : "", address.tls ? "ssl" : "plaintext")},
      {"sasl.mechanism", sasl ? "PLAIN" : ""},
      {"sasl.username", address.option("user")},
      {"sasl.password", address.option("password")},
      {"ssl.endpoint.identification.algorithm", "https"},
      {"ssl.ca.location", address.option("ca_file")},
      {"ssl.certificate.location", address.option("cert_file")},
      {"ssl.key.location", address.option("key_file")}};
  const std::map<std::string, std::string> fixed{{"bootstrap.servers", address.hosts},
                                                 {"group.id", address.group()},
                                                 {"enable.auto.commit", "true"},
                                                 {"enable.auto.offset.store", "false"}};
  for (const auto& [key, value] : address.options) {
    if (fixed.contains(key))
      return refuse("bad_value", fmt::format("{} is not an option, since headcount sets it", key));
    if (key.find('.') != std::string::npos)
      properties[key == "sasl.mechanisms" ? "sasl.mechanism" : key] = value;
  }
  properties.insert(fixed.begin(), fixed.end());

  Configuration configuration(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  std::array<char, 512> error{};
  for (const auto& [key, value] : properties) {
    if (!value.empty() && rd_kafka_conf_set(configuration.get(), key.c_str(), value.c_str(), error.data(),
                                            error.size()) != RD_KAFKA_CONF_OK)
      return refuse("bad_value", error.data());
  }
  return configuration;
}

class KafkaConsumer final : public Consumer {
 public:
  explicit KafkaConsumer(const Address& address)
      : topic_(address.path), stem_(as_identity(topic_)), obstacle_(obstacle_to_kafka(address)) {
    Configuration configuration = configuration_of(address).value();
    rd_kafka_conf_set_opaque(configuration.get(), this);
    rd_kafka_conf_set_error_cb(configuration.get(),
                               [](rd_kafka_t*, int code, const char* reason, void* self) {
                                 auto& consumer = *static_cast<KafkaConsumer*>(self);
                                 consumer.fatal_ |= code == RD_KAFKA_RESP_ERR__FATAL;
                                 // That all are down says less than why the last one is.
                                 if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || consumer.trouble_.empty())
                                   consumer.trouble_ = consumer.explained(code, reason);
                               });
    std::array<char, 512> error{};
    kafka_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, configuration.get(), error.data(), error.size()));
    if (!kafka_) throw BrokerError(error.data());
    static_cast<void>(
        configuration.release());  // NOLINT(bugprone-unused-return-value): the consumer owns it now.
    rd_kafka_poll_set_consumer(kafka_.get());
    queue_.reset(rd_kafka_queue_get_consumer(kafka_.get()));
    const Partitions topics = partitions();
    rd_kafka_topic_partition_list_add(topics.get(), topic_.c_str(), RD_KAFKA_PARTITION_UA);
    if (const auto code = rd_kafka_subscribe(kafka_.get(), topics.get()))
      throw BrokerError(rd_kafka_err2str(code));
  }

  KafkaConsumer(const KafkaConsumer&) = delete;
  KafkaConsumer& operator=(const KafkaConsumer&) = delete;

  /// Commits and leaves the group, but does not wait long for a broker that is down.
  ~KafkaConsumer() override {
    if (rd_kafka_error_t* error = rd_kafka_consumer_close_queue(kafka_.get(), queue_.get())) {
      rd_kafka_error_destroy(error);
      return;
    }
    for (int polls = 0; polls < 100 && !rd_kafka_consumer_closed(kafka_.get()); ++polls) poll(20);
  }

  std::vector<Message> read() override {
    std::vector<Message> messages;
    for (std::size_t bytes = 0; messages.size() < kBatch && bytes < kBatchBytes;) {
      const Polled polled = poll(messages.empty() ? static_cast<int>(kWait.count()) : 0);
      if (fatal_) throw BrokerError(trouble_);
      if (!polled) break;
      if (polled->err) {
        trouble_ = rd_kafka_message_errstr(polled.get());
        if (polled->err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) refusal_ = trouble_;
        break;
      }
      trouble_.clear();
      refusal_.clear();
      bytes += polled->len;
      next_[polled->partition] = polled->offset + 1;
      // With its time, since a topic that is made again has the same offsets.
      messages.push_back(
          {{.payload =
                polled->payload ? std::string(static_cast<const char*>(polled->payload), polled->len) : "",
            .envelope = {topic_},
            .identity = fmt::format("{}:{}:{}:{}", stem_, polled->partition, polled->offset,
                                    rd_kafka_message_timestamp(polled.get(), nullptr))}});
    }
    return messages;
  }

  void acknowledge() override {
    const Partitions offsets = partitions();
    for (const auto& [partition, offset] : std::exchange(next_, {}))
      rd_kafka_topic_partition_list_add(offsets.get(), topic_.c_str(), partition)->offset = offset;
    // It fails for a partition that has gone to another node, whose events are then duplicates there.
    rd_kafka_offsets_store(kafka_.get(), offsets.get());
  }

  std::optional<std::int64_t> lag() override {
    const Partitions assigned = assignment();
    if (assigned->cnt == 0 || rd_kafka_position(kafka_.get(), assigned.get())) return std::nullopt;
    std::int64_t sum = 0;
    for (const rd_kafka_topic_partition_t& partition : std::span(assigned->elems, assigned->cnt)) {
      std::int64_t low = 0;
      std::int64_t high = 0;
      rd_kafka_get_watermark_offsets(kafka_.get(), topic_.c_str(), partition.partition, &low, &high);
      // It has no position before its first message.
      if (partition.offset >= 0) sum += std::max<std::int64_t>(0, high - partition.offset);
    }
    return sum;
  }

  /// The library tells of failures, but not of their end.
  std::string trouble() override {
    if (trouble_.empty()) return {};
    const std::unique_ptr<rd_kafka_topic_t, void (*)(rd_kafka_topic_t*)> topic(
        rd_kafka_topic_new(kafka_.get(), topic_.c_str(), nullptr), rd_kafka_topic_destroy);
    const rd_kafka_metadata_t* metadata = nullptr;
    if (topic && !rd_kafka_metadata(kafka_.get(), 0, topic.get(), &metadata, 500)) {
      const rd_kafka_resp_err_t code =
          metadata->topic_cnt == 1 ? metadata->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
      // A broker may describe the topic to one whom it does not let into the group.
      if (assignment()->cnt > 0) refusal_.clear();
      trouble_ = code ? rd_kafka_err2str(code) : refusal_;
      rd_kafka_metadata_destroy(metadata);
    }
    return trouble_;
  }

 private:
  using Polled = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;

  /// A broker answers the faulty SCRAM exchange as it does a wrong password, so both causes are named.
  std::string explained(int code, std::string_view reason) const {
    if (!obstacle_ || code != RD_KAFKA_RESP_ERR__AUTHENTICATION ||
        reason.find("invalid credentials") == std::string_view::npos)
      return std::string(reason);
    return fmt::format(
        "the broker refused the sign-in: {}. If the broker is older, check the user and the password",
        obstacle_->cause);
  }

  Partitions assignment() const {
    rd_kafka_topic_partition_list_t* list = nullptr;
    return rd_kafka_assignment(kafka_.get(), &list) ? partitions() : partitions(list);
  }

  Polled poll(int milliseconds) {
    return {rd_kafka_consumer_poll(kafka_.get(), milliseconds), rd_kafka_message_destroy};
  }

  std::string topic_;
  std::string stem_;
  std::optional<Obstacle> obstacle_;
  std::string trouble_ = "no broker has answered yet";
  std::string refusal_;
  bool fatal_ = false;
  std::map<std::int32_t, std::int64_t> next_;  ///< By partition.
  std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)> kafka_{
      nullptr,
      [](rd_kafka_t* kafka) { rd_kafka_destroy_flags(kafka, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); }};
  std::unique_ptr<rd_kafka_queue_t, void (*)(rd_kafka_queue_t*)> queue_{nullptr, rd_kafka_queue_destroy};
};

}  // namespace

Result<void> check_kafka(const Address& address) {
  return configuration_of(address).map([](const auto&) {});
}

// Before 2.6.1, librdkafka repeats its own part of the nonce in SCRAM's last message, which Kafka 4 refuses.
std::optional<Obstacle> obstacle_to_kafka(const Address& address) {
  constexpr int kFirstWithSoundScram = 0x02060100;
  const std::string mechanism = address.option("sasl.mechanisms", address.option("sasl.mechanism"));
  if (!mechanism.starts_with("SCRAM") || rd_kafka_version() >= kFirstWithSoundScram) return std::nullopt;
  return Obstacle{
      fmt::format("this machine has librdkafka {}, and before 2.6.1 that library cannot sign in to "
                  "Kafka 4 with SCRAM, whatever the password; install a later librdkafka, or use "
                  "sasl.mechanism=PLAIN over TLS",
                  rd_kafka_version_str()),
      false};
}

std::unique_ptr<Consumer> consume_kafka(const Address& address) {
  return std::make_unique<KafkaConsumer>(address);
}

}  // namespace headcount::sources
