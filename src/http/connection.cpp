// One HTTP connection: read a request, hand it over, write the response, and again.

#include <fmt/core.h>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include "http/loop.hpp"

namespace headcount::http {
namespace {

using namespace std::chrono_literals;
using beast::error_code;
using beast::http::field;

constexpr auto kIdleTimeout = 120s;
constexpr auto kTransferTimeout = 120s;
constexpr auto kLingerTimeout = 5s;
constexpr std::size_t kReadBytes = std::size_t{64} << 10;

/// Beast's serializer takes as long as all the rest of a small request.
void write_head(std::string& head, const Response& response, bool keep_alive) {
  head.clear();
  const auto add = [&](std::string_view name, std::string_view value) {
    assert(value.find('\n') == std::string_view::npos && value.find('\r') == std::string_view::npos);
    head.append(name).append(": ").append(value).append("\r\n");
  };
  const std::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(response.status));
  head.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ").append(reason).append("\r\n");
  if (!response.content_type.empty()) add("Content-Type", response.content_type);
  if (response.status != 204 && response.status != 304)
    add("Content-Length", std::to_string(response.body.size()));
  head.append(keep_alive ? "Connection: keep-alive\r\n" : "Connection: close\r\n");
  head.append(response.may_be_kept ? "Cache-Control: no-cache\r\n" : "Cache-Control: no-store\r\n");
  head.append("X-Content-Type-Options: nosniff\r\n");
  for (const auto& [name, value] : response.headers) add(name, value);
  head.append("\r\n");
}

class Connection final : public Peer, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Socket socket) : loop_(loop), socket_(std::move(socket)) {
    buffer_.reserve(2048);
    error_code gone;
    peer_ = socket_.remote_endpoint(gone).address().to_string();
  }

  void read_request() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(kMaxBodyBytes);
    if (loop_.stopping && !has_begun()) return drop();
    allow(kIdleTimeout);
    waiting_ = true;
    beast::http::async_read_header(socket_, buffer_, *parser_, then(&Connection::on_header));
  }

  void wind_down() override {
    // Not a close: the read may have finished with a request that is yet to be seen, and needs its answer.
    error_code ignored;
    if (waiting_ && !has_begun()) std::ignore = socket_.cancel(ignored);
    if (deadline != Steady::time_point::max()) allow(kGraceWhenStopping);
  }

  void drop() override {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    loop_.peers.erase(shared_from_this());
  }

 private:
  using Step = void (Connection::*)(error_code);

  struct Continuation {
    std::shared_ptr<Connection> connection;
    Step step;

    void operator()(error_code error, std::size_t /*bytes*/) const { ((*connection).*step)(error); }
  };

  Continuation then(Step step) { return {shared_from_this(), step}; }

  void allow(Steady::duration time) {
    deadline = Steady::now() + (loop_.stopping ? std::min<Steady::duration>(time, kGraceWhenStopping) : time);
  }

  bool has_begun() {
    error_code ignored;
    return parser_->got_some() || buffer_.size() > 0 || socket_.available(ignored) > 0;
  }

  void on_header(error_code error) {
    waiting_ = false;
    if (error) return fail(error);
    if (!parser_->is_done() && buffer_.size() > 0) {
      // A small body has mostly come with its header, and needs no second trip through the loop.
      parser_->eager(true);
      buffer_.consume(parser_->put(buffer_.data(), error));
      if (error && error != beast::http::error::need_more) return fail(error);
    }
    if (parser_->is_done()) return on_request({});
    allow(kTransferTimeout);
    if (!beast::iequals(parser_->get()[field::expect], "100-continue")) return read_body({});
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(kContinue.data(), kContinue.size()),
                      then(&Connection::read_body));
  }

  void read_body(error_code error) {
    if (error) return drop();
    buffer_.reserve(kReadBytes);
    beast::http::async_read(socket_, buffer_, *parser_, then(&Connection::on_request));
  }

  void on_request(error_code error) {
    if (error) return fail(error);
    deadline = Steady::time_point::max();
    WireRequest& wire = parser_->get();
    const bool head = wire.method() == beast::http::verb::head;
    Request request{.method = head ? "GET" : std::string(wire.method_string()),
                    .target = std::string(wire.target()),
                    .body = std::move(wire.body()),
                    .websocket = beast::websocket::is_upgrade(wire),
                    .peer = peer_};
    request.headers.reserve(8);
    for (const auto& header : wire) request.headers.emplace_back(header.name_string(), header.value());
    loop_.handler(std::move(request), [self = shared_from_this()](Response response) {
      asio::dispatch(self->loop_.context, [self, response = std::move(response)]() mutable {
        self->respond(std::move(response), true);
      });
    });
  }

  void fail(error_code error) {
    using Error = beast::http::error;
    if (error == Error::body_limit) {
      return respond(problem_response(413, {"too_large", fmt::format("the body is larger than {} MiB",
                                                                     kMaxBodyBytes >> 20)}),
                     false);
    }
    if (error == Error::header_limit) {
      return respond(problem_response(431, {"too_large", fmt::format("the headers are larger than {} KiB",
                                                                     kMaxHeaderBytes >> 10)}),
                     false);
    }
    if (error.category() != make_error_code(Error::bad_method).category() || error == Error::end_of_stream)
      return drop();
    respond(problem_response(400, {"bad_request", "not a whole HTTP request: " + error.message()}), false);
  }

  void respond(Response response, bool understood) {
    WireRequest& request = parser_->get();
    if (response.feed) {
      serve_websocket(loop_, std::move(socket_), parser_->release(), std::move(response.feed));
      loop_.peers.erase(shared_from_this());
      return;
    }
    keep_alive_ = understood && request.keep_alive() && !loop_.stopping;
    write_head(head_, response, keep_alive_);
    if (!understood || request.method() != beast::http::verb::head) body_ = std::move(response.body);
    allow(kTransferTimeout);
    asio::async_write(socket_, std::array{asio::buffer(head_), asio::buffer(body_)},
                      then(understood ? &Connection::on_written : &Connection::on_refused));
  }

  void on_written(error_code error) {
    if (error || !keep_alive_) return drop();
    std::string().swap(body_);
    read_request();
  }

  /// Closing with input unread would reset the connection, and the client would never see why.
  void on_refused(error_code error) {
    if (error) return drop();
    std::ignore = socket_.shutdown(Socket::shutdown_send, error);
    allow(kLingerTimeout);
    discard(error);
  }

  void discard(error_code error) {
    if (error) return drop();
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kReadBytes), then(&Connection::discard));
  }

  Loop& loop_;
  Socket socket_;
  std::string peer_;
  beast::flat_buffer buffer_;
  std::optional<beast::http::request_parser<beast::http::string_body>> parser_;
  std::string head_;
  std::string body_;
  bool keep_alive_ = false;
  bool waiting_ = false;  ///< For a request's header.
};

}  // namespace

void serve_http(Loop& loop, Socket socket) {
  const auto connection = std::make_shared<Connection>(loop, std::move(socket));
  loop.peers.insert(connection);
  connection->read_request();
}

}  // namespace headcount::http
