#include "ingest/sources/amqp_connection.hpp"

#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#include <rabbitmq-c/ssl_socket.h>
#include <rabbitmq-c/tcp_socket.h>
#else
#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#endif
#include <fmt/format.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <span>
#include <utility>

namespace headcount::sources {
namespace {

constexpr int kHeartbeatSeconds = 10;
constexpr timeval kAmqpPatience{5, 0};
constexpr const char* kStreamOffset = "x-stream-offset";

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

amqp_socket_t* socket_for(amqp_connection_state_t state, const Address& address) {
  amqp_socket_t* socket = address.tls ? amqp_ssl_socket_new(state) : amqp_tcp_socket_new(state);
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

/// Unless asked to, RabbitMQ does not tell a consumer that its queue has been deleted.
void log_in(amqp_connection_state_t state, const Address& address) {
  amqp_table_entry_t tell{amqp_cstring_bytes("consumer_cancel_notify"),
                          {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}};
  amqp_table_entry_t capabilities{amqp_cstring_bytes("capabilities"),
                                  {AMQP_FIELD_KIND_TABLE, {.table = {1, &tell}}}};
  const amqp_table_t properties{1, &capabilities};
  check_amqp(amqp_login_with_properties(state, address.path.empty() ? "/" : address.path.c_str(), 0,
                                        AMQP_DEFAULT_FRAME_SIZE, kHeartbeatSeconds, &properties,
                                        AMQP_SASL_METHOD_PLAIN, address.option("user", "guest").c_str(),
                                        address.option("password", "guest").c_str()));
}

std::optional<std::int64_t> stream_offset_in(const amqp_basic_properties_t& properties) {
  if (!(properties._flags & AMQP_BASIC_HEADERS_FLAG)) return std::nullopt;
  for (const amqp_table_entry_t& header :
       std::span(properties.headers.entries, properties.headers.num_entries)) {
    if (header.value.kind == AMQP_FIELD_KIND_I64 && text_of(header.key) == kStreamOffset)
      return header.value.value.i64;
  }
  return std::nullopt;
}

/// AMQP gives a message no identity, but its publisher may have.
AmqpConnection::Received received_in(const amqp_envelope_t& envelope) {
  const amqp_basic_properties_t& properties = envelope.message.properties;
  const bool named = (properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG) != 0;
  return {{.payload = text_of(envelope.message.body),
           .envelope = {text_of(envelope.routing_key)},
           .identity = named ? as_identity(text_of(properties.message_id)) : ""},
          envelope.redelivered != 0,
          stream_offset_in(properties)};
}

amqp_field_value_t field_of(const AmqpConnection::StreamStart& start) {
  if (const auto* offset = std::get_if<std::int64_t>(&start)) return {AMQP_FIELD_KIND_I64, {.i64 = *offset}};
  return {AMQP_FIELD_KIND_UTF8, {.bytes = amqp_cstring_bytes(std::get<const char*>(start))}};
}

}  // namespace

AmqpConnection::AmqpConnection(const Address& address)
    : queue_(address.option("queue")), state_(amqp_new_connection(), amqp_destroy_connection) {
  check_amqp(amqp_socket_open_noblock(socket_for(state_.get(), address), address.host().c_str(),
                                      address.port(5672, 5671), &kAmqpPatience));
  check_amqp(amqp_set_handshake_timeout(state_.get(), &kAmqpPatience));
  check_amqp(amqp_set_rpc_timeout(state_.get(), &kAmqpPatience));
  log_in(state_.get(), address);
  open_channel();
}

void AmqpConnection::lock(const std::string& name) {
  amqp_queue_declare(state_.get(), channel_, amqp_cstring_bytes(name.c_str()), /*passive=*/0, /*durable=*/0,
                     /*exclusive=*/1, /*auto_delete=*/0, amqp_empty_table);
  if (check_call_but_for({AMQP_RESOURCE_LOCKED, AMQP_ACCESS_REFUSED}).code == AMQP_RESOURCE_LOCKED)
    throw SourceInUse("another connection reads the queue");
}

void AmqpConnection::subscribe(std::uint16_t prefetch) {
  consume(prefetch, std::nullopt);
  check_call();
}

AmqpConnection::QueueType AmqpConnection::subscribe_to_stream(std::uint16_t prefetch, StreamStart start) {
  consume(prefetch, start);
  // AMQP has no other way to ask for a queue's type.
  const Refusal refusal = check_call_but_for({AMQP_PRECONDITION_FAILED});
  if (refusal.code == 0) return QueueType::stream;
  return refusal.text.ends_with("rabbit_classic_queue") ? QueueType::classic : QueueType::other;
}

void AmqpConnection::cancel() {
  amqp_basic_cancel(state_.get(), channel_, amqp_cstring_bytes(consumer_tag_.c_str()));
  check_call();
}

void AmqpConnection::reset_channel() {
  check_amqp(amqp_channel_close(state_.get(), channel_, AMQP_REPLY_SUCCESS));
  open_channel();
}

std::optional<AmqpConnection::Received> AmqpConnection::receive(std::chrono::microseconds wait) {
  while (true) {
    amqp_maybe_release_buffers(state_.get());
    const timeval patience{0, wait.count()};
    amqp_envelope_t envelope;
    const amqp_rpc_reply_t reply = amqp_consume_message(state_.get(), &envelope, &patience, 0);
    const int error = reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION ? reply.library_error : 0;
    if (error == AMQP_STATUS_TIMEOUT) return std::nullopt;
    if (error == AMQP_STATUS_UNEXPECTED_STATE) {
      // The next frame is not a message's, so the broker is closing something.
      amqp_frame_t frame;
      check_amqp(amqp_simple_wait_frame_noblock(state_.get(), &frame, &kAmqpPatience));
      if (frame.frame_type == AMQP_FRAME_METHOD) throw_refusal(frame.payload.method);
    }
    check_amqp(reply);
    const std::unique_ptr<amqp_envelope_t, void (*)(amqp_envelope_t*)> owner(&envelope,
                                                                             amqp_destroy_envelope);
    if (envelope.channel != channel_) continue;
    unacknowledged_tag_ = envelope.delivery_tag;
    return received_in(envelope);
  }
}

void AmqpConnection::acknowledge() {
  if (const std::uint64_t tag = std::exchange(unacknowledged_tag_, 0))
    check_amqp(amqp_basic_ack(state_.get(), channel_, tag, /*multiple=*/1));
}

AmqpConnection::QueueSize AmqpConnection::size() {
  const amqp_queue_declare_ok_t* queue = amqp_queue_declare(
      state_.get(), channel_, amqp_cstring_bytes(queue_.c_str()), /*passive=*/1, 0, 0, 0, amqp_empty_table);
  check_call();
  return {queue->message_count, queue->consumer_count};
}

/// With a new number, by which `receive` tells the last channel's deliveries from this one's.
void AmqpConnection::open_channel() {
  unacknowledged_tag_ = 0;
  amqp_channel_open(state_.get(), ++channel_);
  check_call();
}

void AmqpConnection::consume(std::uint16_t prefetch, std::optional<StreamStart> start) {
  amqp_basic_qos(state_.get(), channel_, 0, prefetch, 0);
  check_call();
  consumer_tag_ = fmt::format("headcount-{}", ++subscriptions_);
  amqp_table_entry_t offset{amqp_cstring_bytes(kStreamOffset), field_of(start.value_or(""))};
  amqp_basic_consume(state_.get(), channel_, amqp_cstring_bytes(queue_.c_str()),
                     amqp_cstring_bytes(consumer_tag_.c_str()), 0, 0, 0, {start ? 1 : 0, &offset});
}

void AmqpConnection::check_call() const { check_amqp(amqp_get_rpc_reply(state_.get())); }

AmqpConnection::Refusal AmqpConnection::check_call_but_for(std::initializer_list<int> expected) {
  const amqp_rpc_reply_t reply = amqp_get_rpc_reply(state_.get());
  const bool closed =
      reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION && reply.reply.id == AMQP_CHANNEL_CLOSE_METHOD;
  const auto* close = closed ? static_cast<const amqp_channel_close_t*>(reply.reply.decoded) : nullptr;
  if (!close || std::ranges::count(expected, close->reply_code) == 0) {
    check_amqp(reply);
    return {};
  }
  Refusal refusal{close->reply_code, text_of(close->reply_text)};
  amqp_channel_close_ok_t closed_ok{};
  check_amqp(amqp_send_method(state_.get(), channel_, AMQP_CHANNEL_CLOSE_OK_METHOD, &closed_ok));
  open_channel();
  return refusal;
}

}  // namespace headcount::sources
