// libmosquitto acknowledges a message as it reads it. Told that another thread does its writing, it only
// queues that packet. So nothing is written from a read that brings messages until they are in the journal.
//
// MQTT does not answer an acknowledgement. A broker reads packets in order, so an UNSUBSCRIBE from a filter
// that was never subscribed serves as a barrier: its answer confirms the acknowledgements before it.

#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <sys/socket.h>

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

class MqttConsumer final : public Consumer {
 public:
  MqttConsumer(const Address& address, const std::string& node) {
    const std::string group = address.option("group");
    client_ = new_mqtt_client(address, mqtt_client_id(address, node), false, this);
    configure();
    connect(address);
    const std::string filter =
        group.empty() ? address.path : fmt::format("$share/{}/{}", group, address.path);
    // Before any read, after which writing would also acknowledge what the session has kept.
    check_mosquitto(mosquitto_subscribe_v5(client_.get(), nullptr, filter.c_str(), 1,
                                           MQTT_SUB_OPT_SEND_RETAIN_NEW, nullptr));
    write_all();
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (!connected_) {
      if (std::chrono::steady_clock::now() > deadline) throw BrokerError("the broker does not answer");
      if (wait_for(POLLIN, kWait)) read_packet();
      if (!connected_) write_all();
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
    if (before_barrier_ == confirmed_ && received_ > confirmed_) {
      check_mosquitto(mosquitto_unsubscribe_v5(client_.get(), nullptr, kBarrierFilter, nullptr));
      before_barrier_ = received_;
    }
    write_all();
  }

  std::int64_t confirmed() const override { return confirmed_; }
  std::optional<std::int64_t> lag() override { return std::nullopt; }

 private:
  static MqttConsumer& of(void* self) { return *static_cast<MqttConsumer*>(self); }

  void configure() {
    mosquitto* client = client_.get();
    check_mosquitto(mosquitto_threaded_set(client, true));
    check_mosquitto(mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5));
    check_mosquitto(mosquitto_int_option(client, MOSQ_OPT_RECEIVE_MAXIMUM, 2 * kBatch));
    mosquitto_connect_v5_callback_set(client,
                                      [](mosquitto*, void* self, int reason, int, const mosquitto_property*) {
                                        of(self).connected_ = true;
                                        if (reason != 0) of(self).refusal_ = mosquitto_reason_string(reason);
                                      });
    mosquitto_subscribe_callback_set(client, [](mosquitto*, void* self, int, int count, const int* granted) {
      if (count == 1 && *granted == 0)
        of(self).refusal_ = "the broker grants only QoS 0, which loses messages";
      if (count == 1 && *granted > 2)
        of(self).refusal_ =
            fmt::format("the subscription was refused: {}", mosquitto_reason_string(*granted));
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
                                              kKeepAliveSeconds, nullptr, properties));
  }

  void take(const mosquitto_message& message, const mosquitto_property* properties) {
    const auto size = static_cast<std::size_t>(message.payloadlen);
    bytes_ += size;
    ++received_;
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

  std::vector<Message> messages_;
  std::size_t bytes_ = 0;
  // Numbers of messages: all so far, those before the last barrier, and those before the last that was
  // answered.
  std::int64_t received_ = 0, before_barrier_ = 0, confirmed_ = 0;
  bool past_redeliveries_ = false;
  bool connected_ = false;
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
  return std::make_unique<MqttConsumer>(address, node);
}

}  // namespace headcount::sources
