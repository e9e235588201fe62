// rabbitmq-c sends and checks heartbeats only while it is called. If the journal is down for longer than two
// of them the broker closes the connection, and delivers again what it had not had acknowledged.

#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <fmt/core.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "sources/consumer.hpp"

namespace headcount::sources {
namespace {

constexpr amqp_channel_t kChannel = 1;
constexpr int kHeartbeatSeconds = 10;
constexpr timeval kAmqpPatience{5, 0};
/// The broker hands over a backlog a few messages at a time, and a commit for each few would slow both.
constexpr std::chrono::milliseconds kLinger{5};

std::string text_of(amqp_bytes_t bytes) {
  return bytes.len ? std::string(static_cast<const char*>(bytes.bytes), bytes.len) : "";
}

void check_amqp(int status) {
  if (status < 0) throw BrokerError(amqp_error_string2(status));
}

[[noreturn]] void throw_refusal(const amqp_method_t& method) {
  if (method.id == AMQP_CONNECTION_CLOSE_METHOD)
    throw BrokerError(text_of(static_cast<const amqp_connection_close_t*>(method.decoded)->reply_text));
  if (method.id == AMQP_CHANNEL_CLOSE_METHOD)
    throw BrokerError(text_of(static_cast<const amqp_channel_close_t*>(method.decoded)->reply_text));
  if (method.id == AMQP_BASIC_CANCEL_METHOD) throw BrokerError("the queue was deleted");
  throw BrokerError(fmt::format("the broker sent {}", amqp_method_name(method.id)));
}

void check_amqp(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION) throw_refusal(reply.reply);
  if (reply.reply_type != AMQP_RESPONSE_NORMAL) throw BrokerError(amqp_error_string2(reply.library_error));
}

class AmqpConsumer final : public Consumer {
 public:
  explicit AmqpConsumer(const Address& address) : queue_(address.option("queue")) {
    amqp_connection_state_t connection = connection_.get();
    check_amqp(amqp_socket_open_noblock(socket_for(address), address.host().c_str(), address.port(5672, 5671),
                                        &kAmqpPatience));
    check_amqp(amqp_set_handshake_timeout(connection, &kAmqpPatience));
    check_amqp(amqp_set_rpc_timeout(connection, &kAmqpPatience));
    log_in(address);
    amqp_channel_open(connection, kChannel);
    check_call();
    // Two batches, so that the next is on its way during a commit.
    amqp_basic_qos(connection, kChannel, 0, 2 * kBatch, 0);
    check_call();
    amqp_basic_consume(connection, kChannel, amqp_cstring_bytes(queue_.c_str()), amqp_empty_bytes, 0, 0, 0,
                       amqp_empty_table);
    check_call();
  }

  std::vector<Message> read() override {
    std::vector<Message> messages;
    bool lingered = false;
    for (std::size_t bytes = 0; messages.size() < kBatch && bytes < kBatchBytes;) {
      amqp_maybe_release_buffers(connection_.get());
      const timeval wait{0, messages.empty() ? std::chrono::microseconds(kWait).count() : 0};
      amqp_envelope_t envelope;
      const amqp_rpc_reply_t reply = amqp_consume_message(connection_.get(), &envelope, &wait, 0);
      const int error = reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION ? reply.library_error : 0;
      if (error == AMQP_STATUS_TIMEOUT) {
        if (messages.empty() || std::exchange(lingered, true)) break;
        std::this_thread::sleep_for(kLinger);
        continue;
      }
      if (error == AMQP_STATUS_UNEXPECTED_STATE) {
        // The next frame is not a message's, so the broker is closing something.
        amqp_frame_t frame;
        check_amqp(amqp_simple_wait_frame_noblock(connection_.get(), &frame, &kAmqpPatience));
        if (frame.frame_type == AMQP_FRAME_METHOD) throw_refusal(frame.payload.method);
      }
      check_amqp(reply);
      const std::unique_ptr<amqp_envelope_t, void (*)(amqp_envelope_t*)> owner(&envelope,
                                                                               amqp_destroy_envelope);
      messages.push_back(message_of(envelope));
      bytes += envelope.message.body.len;
      last_tag_ = envelope.delivery_tag;
    }
    return messages;
  }

  void acknowledge() override { check_amqp(amqp_basic_ack(connection_.get(), kChannel, last_tag_, 1)); }

  /// Its answer also shows that the acknowledgements before it have arrived.
  std::optional<std::int64_t> lag() override {
    const amqp_queue_declare_ok_t* queue = amqp_queue_declare(
        connection_.get(), kChannel, amqp_cstring_bytes(queue_.c_str()), 1, 0, 0, 0, amqp_empty_table);
    check_call();
    if (queue->consumer_count == 0) throw BrokerError("the queue was deleted");
    return queue->message_count;
  }

  bool confirm() override { return lag().has_value(); }

 private:
  void check_call() const { check_amqp(amqp_get_rpc_reply(connection_.get())); }

  /// Unless asked to, RabbitMQ does not tell a consumer that its queue has been deleted.
  void log_in(const Address& address) const {
    amqp_table_entry_t tell{amqp_cstring_bytes("consumer_cancel_notify"),
                            {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}};
    amqp_table_entry_t capabilities{amqp_cstring_bytes("capabilities"),
                                    {AMQP_FIELD_KIND_TABLE, {.table = {1, &tell}}}};
    const amqp_table_t properties{1, &capabilities};
    check_amqp(amqp_login_with_properties(
        connection_.get(), address.path.empty() ? "/" : address.path.c_str(), 0, AMQP_DEFAULT_FRAME_SIZE,
        kHeartbeatSeconds, &properties, AMQP_SASL_METHOD_PLAIN, address.option("user", "guest").c_str(),
        address.option("password", "guest").c_str()));
  }

  amqp_socket_t* socket_for(const Address& address) const {
    amqp_socket_t* socket =
        address.tls ? amqp_ssl_socket_new(connection_.get()) : amqp_tcp_socket_new(connection_.get());
    if (!socket) throw BrokerError("no socket can be made");
    if (!address.tls) return socket;
    if (const std::string authorities = address.option("ca_file"); !authorities.empty()) {
      check_amqp(amqp_ssl_socket_set_cacert(socket, authorities.c_str()));
    } else {
      SSL_CTX_set_default_verify_paths(static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket)));
    }
    if (!address.option("cert_file").empty())
      check_amqp(amqp_ssl_socket_set_key(socket, address.option("cert_file").c_str(),
                                         address.option("key_file").c_str()));
    return socket;
  }

  /// AMQP gives a message no identity, but its publisher may have.
  static Message message_of(const amqp_envelope_t& envelope) {
    const amqp_basic_properties_t& properties = envelope.message.properties;
    Message message{{.payload = text_of(envelope.message.body), .envelope = {text_of(envelope.routing_key)}},
                    "",
                    envelope.redelivered != 0};
    if (properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG)
      message.delivery.identity = as_identity(text_of(properties.message_id));
    return message;
  }

  std::string queue_;
  std::uint64_t last_tag_ = 0;
  std::unique_ptr<amqp_connection_state_t_, int (*)(amqp_connection_state_t)> connection_{
      amqp_new_connection(), amqp_destroy_connection};
};

}  // namespace

std::unique_ptr<Consumer> consume_amqp(const Address& address) {
  return std::make_unique<AmqpConsumer>(address);
}

}  // namespace headcount::sources
