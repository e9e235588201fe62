#include "transport/loop.hpp"

#include <fcntl.h>

#include <array>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <optional>
#include <utility>

namespace redkit {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Protocol = asio::generic::stream_protocol;
/// One type for every handler, so that Asio's operations are compiled once.
using Transferred = std::function<void(const error_code&, std::size_t)>;

constexpr std::size_t kReadBytes = std::size_t{32} << 10;
constexpr std::size_t kKeptBufferBytes = std::size_t{1} << 20;

asio::ssl::context tls_context(const Config& config) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_verify_mode(asio::ssl::verify_peer);
  // Or else OpenSSL would ask at the terminal for the password of an encrypted key.
  context.set_password_callback([](std::size_t, auto) { return std::string(); });
  const auto load = [](std::string_view option, const std::string& path, const auto& action) {
    try {
      if (!path.empty()) action(path);
    } catch (const boost::system::system_error& error) {
      throw BadOption(option, path + " is missing or is not the right PEM file: " + error.code().message());
    }
  };
  if (config.ca_file.empty()) context.set_default_verify_paths();
  load("ca_file", config.ca_file, [&](const std::string& path) { context.load_verify_file(path); });
  load("cert_file", config.cert_file,
       [&](const std::string& path) { context.use_certificate_chain_file(path); });
  load("key_file", config.key_file.empty() ? config.cert_file : config.key_file,
       [&](const std::string& path) { context.use_private_key_file(path, asio::ssl::context::pem); });
  return context;
}

class AsioSocket;

}  // namespace

struct Loop::Parts {
  std::optional<asio::ssl::context> tls;
  asio::io_context io;
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};
  std::vector<std::shared_ptr<AsioSocket>> unflushed;

  void flush();
};

namespace {

class AsioSocket : public Socket, public std::enable_shared_from_this<AsioSocket> {
 public:
  AsioSocket(Loop::Parts& loop, Events events) : loop_(loop), events_(std::move(events)) {}

  void open(const Address& address, const std::string& server_name) {
    peer_name_ = server_name.empty() ? address.host : server_name;
    error_code not_numeric;
    const asio::ip::address ip = asio::ip::make_address(address.host, not_numeric);
    if (address.port == 0) return try_endpoints({asio::local::stream_protocol::endpoint(address.host)});
    if (!not_numeric) return try_endpoints({asio::ip::tcp::endpoint(ip, address.port)});
    resolver_.async_resolve(address.host, std::to_string(address.port),
                            [self = shared_from_this()](const error_code& error, const auto& results) {
                              if (!self->survives(error)) return;
                              std::deque<Protocol::endpoint> endpoints;
                              for (const auto& result : results) endpoints.emplace_back(result.endpoint());
                              self->try_endpoints(std::move(endpoints));
                            });
  }

  std::string& output() override {
    if (!std::exchange(listed_, true)) loop_.unflushed.push_back(shared_from_this());
    return output_;
  }

  void close() override {
    closed_ = true;
    resolver_.cancel();
    error_code ignored;
    ignored = socket_.close(ignored);
  }

  void flush() {
    listed_ = false;
    if (closed_ || !writing_.empty() || output_.empty()) return;
    if (!tls_) {
      // Nearly always this takes it all, and spares a turn of the loop. An error shows again below.
      error_code ignored;
      output_.erase(0, socket_.write_some(asio::buffer(output_), ignored));
      if (output_.empty()) return trim(output_);
    }
    writing_.swap(output_);
    Transferred done = [self = shared_from_this()](const error_code& error, std::size_t) {
      if (!self->survives(error)) return;
      trim(self->writing_);
      self->flush();
    };
    tls_ ? asio::async_write(*tls_, asio::buffer(writing_), std::move(done))
         : asio::async_write(socket_, asio::buffer(writing_), std::move(done));
  }

 private:
  static void trim(std::string& buffer) {
    buffer.clear();
    if (buffer.capacity() > kKeptBufferBytes) buffer.shrink_to_fit();
  }

  bool survives(const error_code& error) {
    if (closed_ || !error) return !closed_;
    close();
    std::string cause = error == asio::error::eof ? "the server closed the connection" : error.message();
    const long verdict = tls_ ? SSL_get_verify_result(tls_->native_handle()) : X509_V_OK;
    if (verdict != X509_V_OK) cause.append(": ").append(X509_verify_cert_error_string(verdict));
    events_.failed(cause, error.category() == asio::error::get_ssl_category());
    return false;
  }

  void try_endpoints(std::deque<Protocol::endpoint> endpoints) {
    const Protocol::endpoint endpoint = endpoints.front();
    endpoints.pop_front();
    error_code ignored;
    ignored = socket_.close(ignored);
    socket_.async_connect(endpoint, [self = shared_from_this(), endpoints](const error_code& error) {
      if (error && !self->closed_ && !endpoints.empty()) return self->try_endpoints(endpoints);
      if (self->survives(error)) self->set_up();
    });
    if (socket_.is_open()) fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  void set_up() {
    error_code ignored;  // A Unix socket has neither option.
    ignored = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    ignored = socket_.set_option(asio::socket_base::keep_alive(true), ignored);
    ignored = socket_.non_blocking(true, ignored);
    if (!loop_.tls) return start();
    SSL* ssl = tls_.emplace(socket_, *loop_.tls).native_handle();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), peer_name_.c_str()) != 1) {
      SSL_set1_host(ssl, peer_name_.c_str());
      SSL_set_tlsext_host_name(ssl, peer_name_.c_str());
    }
    tls_->async_handshake(asio::ssl::stream_base::client,
                          [self = shared_from_this()](const error_code& error) {
                            if (self->survives(error)) self->start();
                          });
  }

  void start() {
    events_.connected();
    read();
  }

  void read() {
    if (closed_) return;
    auto done = [self = shared_from_this()](const error_code& error, std::size_t size) {
      if (!self->survives(error)) return;
      self->events_.received({self->input_.data(), size});
      self->read();
    };
    tls_ ? tls_->async_read_some(asio::buffer(input_), Transferred(std::move(done)))
         : socket_.async_read_some(asio::buffer(input_), std::move(done));
  }

  using Plain = asio::basic_stream_socket<Protocol, asio::io_context::executor_type>;

  Loop::Parts& loop_;
  Events events_;
  asio::ip::tcp::resolver resolver_{loop_.io};
  Plain socket_{loop_.io};
  std::optional<asio::ssl::stream<Plain&>> tls_;
  std::string peer_name_, output_, writing_;
  std::array<char, kReadBytes> input_{};
  bool listed_ = false;
  bool closed_ = false;
};

}  // namespace

void Loop::Parts::flush() {
  for (const auto& socket : unflushed) socket->flush();
  unflushed.clear();
}

Loop::Loop(const Config& config) : config_(config), parts_(std::make_unique<Parts>()) {
  if (config.tls) parts_->tls = tls_context(config);
}

Loop::~Loop() = default;

std::shared_ptr<Socket> Loop::connect(const Address& address, Socket::Events events) {
  auto socket = std::make_shared<AsioSocket>(*parts_, std::move(events));
  socket->open(address, config_.server_name);
  return socket;
}

void Loop::run_one() {
  parts_->flush();
  parts_->io.run_one();
  parts_->flush();
}

void Loop::poll() {
  constexpr int kMostEvents = 32;
  for (int handled = 0; handled < kMostEvents && parts_->io.poll_one() > 0;) ++handled;
  parts_->flush();
}

void Loop::post(std::function<void()> task) { asio::post(parts_->io, std::move(task)); }

struct Alarm::State {
  asio::steady_timer timer;
  std::function<void()> ring;
  Moment due = Moment::max();
  std::uint64_t setting = 0;  ///< A wait that has ended already cannot be cancelled, only disowned.
};

Alarm::Alarm(Loop& loop, std::function<void()> ring)
    : state_(std::make_shared<State>(State{asio::steady_timer(loop.parts_->io), std::move(ring)})) {}

Alarm::~Alarm() {
  ++state_->setting;
  state_->timer.cancel();
}

void Alarm::set(Moment time) {
  state_->due = time;
  state_->timer.expires_at(time);
  state_->timer.async_wait([state = state_, setting = ++state_->setting](const error_code&) {
    if (setting != state->setting) return;
    state->due = Moment::max();
    state->ring();
  });
}

void Alarm::no_later_than(Moment time) {
  if (time < state_->due) set(time);
}

}  // namespace redkit
