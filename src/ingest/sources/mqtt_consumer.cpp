// libmosquitto acknowledges a message as it reads it. Told that another thread does its writing, it only
// queues that packet. So nothing is written from a read that brings messages until they are in the journal.
//
// MQTT does not answer an acknowledgement. A broker reads packets in order, so an UNSUBSCRIBE from a filter
// that was never subscribed serves as a barrier: its answer confirms the acknowledgements before it.

#include <fmt/format.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "ingest/sources/consumer.hpp"
#include "ingest/sources/mqtt_client.hpp"

namespace headcount::sources {
namespace {

using namespace std::chrono_literals;

constexpr int kKeepAliveSeconds = 20;
constexpr auto kPatience = 5s;
/// How long the broker keeps messages for a server that is down.
constexpr std::chrono::seconds kSessionLasts = std::chrono::days{7};
constexpr const char* kBarrierFilter = "headcount/never-subscribed";

/// MQTT gives a message no identity, but its publisher may have.
std::string message_id_in(const mosquitto_property* properties) {
  for (bool skip = false;; skip = true) {
    char* name = nullptr;
    char* value = nullptr;
    properties =
        mosquitto_property_read_string_pair(properties, MQTT_PROP_USER_PROPERTY, &name, &value, skip);
    if (!properties) return {};
    const std::unique_ptr<char, void (*)(void*)> own_name(name, std::free);
    const std::unique_ptr<char, void (*)(void*)> own_value(value, std::free);
    if (name && value && std::string_view(name) == "message_id") return as_identity(value);
  }
}

/// The broker took the connection, and then refused its version of MQTT or hung up without an answer.
class NotUnderstood : public BrokerError {
 public:
  using BrokerError::BrokerError;
};

std::string filter_of(const Address& address) {
  const std::string group = address.option("group");
  return group.empty() ? address.path : fmt::format("$share/{}/{}", group, address.path);
}

/// A filter for Frigate's counts alone misses the topics that say which names are cameras, and that Frigate
/// has stopped.
std::vector<std::string> companion_filters_of(const Address& address) {
  if (address.option("profile") != "frigate" || !address.path.ends_with("/person")) return {};
  const std::string prefix = address.path.substr(0, address.path.find('/'));
  if (address.path != prefix + "/+/person") return {prefix + "/available"};
  return {prefix + "/+/detect/state", prefix + "/available"};
}

class MqttConsumer final : public Consumer {
 public:
  /// `version` is MQTT_PROTOCOL_V5 or MQTT_PROTOCOL_V311.
  MqttConsumer(const Address& address, const std::string& node, int version)
      : filter_(filter_of(address)), speaks_5_(version == MQTT_PROTOCOL_V5) {
    client_ = new_mqtt_client(address, mqtt_client_id(address, node), false, this);
    configure(version);
    connect(address);
    // Before any read, after which writing would also acknowledge what the session has kept.
    subscribe(address);
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    // A session's messages may come before the answer to the subscription.
    while (!subscribed_ && messages_.empty()) {
      if (std::chrono::steady_clock::now() > deadline)
        throw BrokerError(connected_ ? "the broker does not answer the subscription"
                                     : "the broker does not answer");
      try {
        if (!connected_) write_all();
        if (wait_for(POLLIN, kWait)) read_packet();
      } catch (const BrokerError& error) {
        if (connected_) throw;
        throw NotUnderstood(error.what());
      }
    }
  }

  MqttConsumer(const MqttConsumer&) = delete;
  MqttConsumer& operator=(const MqttConsumer&) = delete;

  /// To close with messages unread resets the connection, and the broker then drops the acknowledgements that
  /// it has not yet read. So it is left to close first.
  ~MqttConsumer() override {
    pollfd socket{mosquitto_socket(client_.get()), POLLIN, 0};
    if (shutdown(socket.fd, SHUT_WR) != 0) return;
    const auto deadline = std::chrono::steady_clock::now() + 2s;
    for (std::array<char, 16384> unread{}; std::chrono::steady_clock::now() < deadline;) {
      if (poll(&socket, 1, 100) > 0 && recv(socket.fd, unread.data(), unread.size(), 0) <= 0) return;
    }
  }

  std::vector<Message> read() override {
    bytes_ = 0;
    while (messages_.size() < kBatch && bytes_ < kBatchBytes &&
           wait_for(POLLIN, messages_.empty() ? kWait : 0ms)) {
      read_packet();
      if (messages_.empty()) break;
    }
    check_mosquitto(mosquitto_loop_misc(client_.get()));
    if (messages_.empty()) acknowledge();
    return std::exchange(messages_, {});
  }

  void acknowledge() override {
    if (before_barrier_ == confirmed_ && through_last_qos_1_ > confirmed_) {
      check_mosquitto(mosquitto_unsubscribe_v5(client_.get(), nullptr, kBarrierFilter, nullptr));
      before_barrier_ = received_;
    }
    write_all();
  }

  std::int64_t confirmed() const override { return confirmed_; }
  std::optional<std::int64_t> lag() override { return std::nullopt; }

  /// MQTT 3.1.1 has no shared subscriptions. Some brokers offer them anyway, and the others grant the filter
  /// as an ordinary one that no topic matches. Only a message tells them apart.
  std::string trouble() override {
    if (speaks_5_ || !is_shared() || received_ > 0) return {};
    return "no message has come by the shared subscription, which a broker of MQTT 3.1.1 may grant and not "
           "honour; without group, one node reads and the others stand by";
  }

  std::string warning() const override {
    if (qos_0_) {
      return "gets messages at QoS 0, so those that are published while it is not connected, or not yet "
             "stored when the server dies, are lost";
    }
    if (speaks_5_) return {};
    return "reads by MQTT 3.1.1, so messages have no message_id, and the broker decides how long it keeps "
           "them while the source is away";
  }

 private:
  static MqttConsumer& of(void* self) { return *static_cast<MqttConsumer*>(self); }

  bool is_shared() const { return filter_.starts_with("$share/"); }

  /// The source's own filter comes last. The broker may refuse the others.
  void subscribe(const Address& address) {
    std::vector<std::string> filters;
    // Their messages would hide that a shared subscription brings none.
    if (speaks_5_ || !is_shared()) filters = companion_filters_of(address);
    filters.push_back(filter_);
    std::vector<char*> texts(filters.size());
    std::ranges::transform(filters, texts.begin(), [](std::string& filter) { return filter.data(); });
    check_mosquitto(mosquitto_subscribe_multiple(client_.get(), nullptr, static_cast<int>(texts.size()),
                                                 texts.data(), 1, MQTT_SUB_OPT_SEND_RETAIN_NEW, nullptr));
  }

  void on_connect(int reason, int flags, const mosquitto_property* properties) {
    connected_ = reason != (speaks_5_ ? int{MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION}
                                      : int{CONNACK_REFUSED_PROTOCOL_VERSION});
    resumed_ = flags % 2 == 1;
    std::uint8_t shares = 1;
    mosquitto_property_read_byte(properties, MQTT_PROP_SHARED_SUB_AVAILABLE, &shares, false);
    if (reason != 0) {
      refusal_ = speaks_5_ ? mosquitto_reason_string(reason) : mosquitto_connack_string(reason);
    } else if (is_shared() && shares == 0) {
      refusal_ =
          "the broker has no shared subscriptions; without group, one node reads and the others stand by";
    }
  }

  void on_subscribe(int granted) {
    subscribed_ = true;
    qos_0_ |= granted == 0;
    if (granted <= 2) return;
    refusal_ = fmt::format("the broker refused the {}subscription to {}{}{}", is_shared() ? "shared " : "",
                           filter_, speaks_5_ ? ": " : "", speaks_5_ ? mosquitto_reason_string(granted) : "");
  }

  void configure(int version) {
    mosquitto* client = client_.get();
    check_mosquitto(mosquitto_threaded_set(client, true));
    check_mosquitto(mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, version));
    check_mosquitto(mosquitto_int_option(client, MOSQ_OPT_RECEIVE_MAXIMUM, 2 * kBatch));
    mosquitto_connect_v5_callback_set(
        client, [](mosquitto*, void* self, int reason, int flags, const mosquitto_property* properties) {
          of(self).on_connect(reason, flags, properties);
        });
    mosquitto_subscribe_callback_set(client, [](mosquitto*, void* self, int, int count, const int* granted) {
      of(self).on_subscribe(count > 0 ? granted[count - 1] : MQTT_RC_UNSPECIFIED);
    });
    mosquitto_disconnect_v5_callback_set(client,
                                         [](mosquitto*, void* self, int reason, const mosquitto_property*) {
                                           if (reason >= MQTT_RC_UNSPECIFIED)
                                             of(self).refusal_ = mosquitto_reason_string(reason);
                                         });
    mosquitto_unsubscribe_callback_set(
        client, [](mosquitto*, void* self, int) { of(self).confirmed_ = of(self).before_barrier_; });
    // libmosquitto shows a packet's DUP flag only in the line that it logs before it hands over the message.
    mosquitto_log_callback_set(client, [](mosquitto*, void* self, int, const char* line) {
      if (std::string_view(line).find(" received PUBLISH (d0, q1,") != std::string_view::npos)
        of(self).past_redeliveries_ = true;
    });
    mosquitto_message_v5_callback_set(
        client, [](mosquitto*, void* self, const mosquitto_message* message,
                   const mosquitto_property* properties) { of(self).take(*message, properties); });
  }

  void connect(const Address& address) {
    mosquitto_property* properties = nullptr;
    check_mosquitto(
        mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, kSessionLasts.count()));
    const std::unique_ptr<mosquitto_property*, void (*)(mosquitto_property**)> owner(
        &properties, mosquitto_property_free_all);
    check_mosquitto(mosquitto_connect_bind_v5(client_.get(), address.host().c_str(), address.port(1883, 8883),
                                              kKeepAliveSeconds, nullptr, speaks_5_ ? properties : nullptr));
  }

  void take(const mosquitto_message& message, const mosquitto_property* properties) {
    // MQTT 3.1.1 hands out the retained messages at each connection, though a session has had them.
    if (!speaks_5_ && resumed_ && message.retain && (past_redeliveries_ || message.qos == 0)) return;
    const auto size = static_cast<std::size_t>(message.payloadlen);
    bytes_ += size;
    ++received_;
    if (message.qos > 0) through_last_qos_1_ = received_;
    qos_0_ |= message.qos == 0 && !message.retain;
    // What comes again comes first, with its old packet id and the DUP flag.
    const auto attempt = past_redeliveries_ ? Message::Attempt::first : Message::Attempt::maybe_repeated;
    if (past_redeliveries_) mosquitto_log_callback_set(client_.get(), nullptr);
    messages_.push_back({{.payload = size ? std::string(static_cast<const char*>(message.payload), size) : "",
                          .envelope = {message.topic},
                          .identity = message_id_in(properties),
                          .retained = message.retain},
                         message.qos == 0 ? Message::Attempt::only : attempt,
                         message.qos == 0 ? std::nullopt : std::optional<std::int64_t>(message.mid)});
  }

  bool wait_for(short events, std::chrono::milliseconds wait) const {
    pollfd socket{mosquitto_socket(client_.get()), events, 0};
    if (socket.fd < 0) throw BrokerError("the broker has stopped answering");
    return poll(&socket, 1, static_cast<int>(wait.count())) > 0;
  }

  void read_packet() {
    const int status = mosquitto_loop_read(client_.get(), 1);
    if (!refusal_.empty()) throw BrokerError(refusal_);
    check_mosquitto(status);
  }

  void write_all() {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (mosquitto_want_write(client_.get())) {
      if (std::chrono::steady_clock::now() > deadline) throw BrokerError("the broker takes nothing");
      if (wait_for(POLLOUT, kWait)) check_mosquitto(mosquitto_loop_write(client_.get(), 1));
    }
  }

  const std::string filter_;
  const bool speaks_5_;
  std::vector<Message> messages_;
  std::size_t bytes_ = 0;
  // Numbers of messages: all so far, those before the last barrier, and those before the last that was
  // answered.
  std::int64_t received_ = 0, before_barrier_ = 0, confirmed_ = 0;
  std::int64_t through_last_qos_1_ = 0;  ///< The messages after these have no acknowledgement to confirm.
  bool past_redeliveries_ = false;
  bool connected_ = false;  ///< The broker has answered in this version of MQTT, if only to refuse the user.
  bool resumed_ = false;    ///< The broker had kept a session.
  bool subscribed_ = false;
  bool qos_0_ = false;
  std::string refusal_;
  MqttClient client_{nullptr, mosquitto_destroy};
};

}  // namespace

/// The broker knows the session by this, so it must be the same at each start.
std::string mqtt_client_id(const Address& address, const std::string& node) {
  const std::string group = address.option("group");
  const std::string own = as_identity(
      fmt::format("{:81} {} {} {}", address.path, address.site(), group, group.empty() ? "" : node));
  return address.option("client_id", "headcount" + own.substr(0, 14));
}

Result<void> check_mqtt(const Address& address) {
  if (mosquitto_sub_topic_check(address.path.c_str()) != MOSQ_ERR_SUCCESS)
    return refuse("bad_value",
                  "its topic filter is not valid: + and # each stand for a whole level, and # comes last");
  if (address.option("group").find_first_of("/+#") != std::string::npos)
    return refuse("bad_value", "group must hold no /, + or #");
  return {};
}

std::unique_ptr<Consumer> consume_mqtt(const Address& address, const std::string& node) {
  const auto by = [&](int version) { return std::make_unique<MqttConsumer>(address, node, version); };
  if (const std::string version = address.option("version"); !version.empty())
    return by(version == "5" ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311);
  std::unique_ptr<Consumer> older;
  // An older broker may just hang up on MQTT 5, but so does a proxy whose broker is still starting. So MQTT 5
  // gets a second try once the broker is known to be up.
  for (;; older = by(MQTT_PROTOCOL_V311)) {
    try {
      return by(MQTT_PROTOCOL_V5);
    } catch (const NotUnderstood&) {
      if (older) return older;
    }
  }
}

}  // namespace headcount::sources
