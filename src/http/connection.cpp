// One HTTP connection: read a request, hand it over, write the response, and again.

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <poll.h>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include "counting/invariant.hpp"
#include "http/gzip.hpp"
#include "http/loop.hpp"
#include "http/request_parser.hpp"

namespace headcount::http {
namespace {

using namespace std::literals;
using beast::error_code;

constexpr auto kIdleTimeout = 120s;
constexpr auto kWriteTimeout = 120s;
constexpr auto kLingerTimeout = 5s;
constexpr std::size_t kSlowestBytesPerSecond = std::size_t{8} << 10;
constexpr std::size_t kReadBytes = std::size_t{64} << 10;
constexpr std::size_t kIdleBufferBytes = 2048;

/// Beast's serializer takes as long as all the rest of a small request.
void write_head(std::string& head, const Response& response, std::string_view connection,
                std::string_view date) {
  const auto add = [&](std::string_view name, std::string_view value) {
    check_invariant(value.find('\n') == std::string_view::npos && value.find('\r') == std::string_view::npos,
                    "a header is one line");
    head.append(name).append(": ").append(value).append("\r\n");
  };
  if (response.status == 200) {
    head = "HTTP/1.1 200 OK\r\nDate: ";
  } else {
    const std::string_view reason = obsolete_reason(beast::http::int_to_status(response.status));
    head = fmt::format("HTTP/1.1 {} {}\r\nDate: ", response.status, reason);
  }
  head += date;
  if (!response.content_type.empty()) head.append("\r\nContent-Type: ").append(response.content_type);
  if (response.status != 204 && response.status != 304 && !response.feed) {
    const fmt::format_int length(response.body.size());
    head.append("\r\nContent-Length: ").append(length.data(), length.size());
  }
  head.append(response.caching == Caching::never         ? "\r\nCache-Control: no-store"sv
              : response.caching == Caching::revalidated ? "\r\nCache-Control: no-cache"sv
                                                         : "\r\nCache-Control: public, max-age=10"sv);
  head.append("\r\nX-Content-Type-Options: nosniff\r\n"sv);
  if (!connection.empty()) add("Connection", connection);
  for (const auto& [name, value] : response.headers) add(name, value);
  head.append("\r\n");
}

std::string_view without_port(std::string_view hop) {
  if (hop.starts_with('[')) return hop.substr(1, hop.find(']') - 1);
  return hop.find(':') == hop.rfind(':') ? hop.substr(0, hop.find(':')) : hop;
}

/// Each proxy adds its own peer at the end. What stands before the last one's is the client's to forge.
void look_behind_proxies(Request& request, const Networks& proxies) {
  std::vector<std::string> hops;
  for (const auto& [name, value] : request.headers) {
    if (!beast::iequals(name, "X-Forwarded-For")) continue;
    for (const auto hop : absl::StrSplit(value, absl::ByAnyChar(", "), absl::SkipEmpty()))
      hops.push_back(canonical_address(without_port({hop.data(), hop.size()})));
  }
  for (; !hops.empty() && !hops.back().empty() && proxies.contains(request.peer); hops.pop_back())
    request.peer = hops.back();
  request.secure |= request.header("X-Forwarded-Proto") == "https";
}

Response overloaded(std::string cause) { return problem_response(503, {"unavailable", std::move(cause)}); }

/// A header may come in several lines, which make one list.
std::string content_encoding_of(const Request& request) {
  std::string list;
  for (const auto& [name, value] : request.headers) {
    if (beast::iequals(name, "Content-Encoding")) list.append(list.empty() ? "" : ", ").append(value);
  }
  return list;
}

/// Makes the headers those of a body that was sent unpacked, with so many bytes.
void describe_as_unpacked(Request& request, std::size_t bytes) {
  std::erase_if(request.headers, [](const auto& header) {
    return beast::iequals(header.first, "Content-Encoding") || beast::iequals(header.first, "Content-Length");
  });
  request.headers.emplace_back("Content-Length", std::to_string(bytes));
}

class Connection final : public Peer, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Stream stream, std::string peer, bool one_too_many)
      : loop_(loop),
        stream_(std::move(stream)),
        peer_(std::move(peer)),
        proxy_(loop.options->proxies.contains(peer_)),
        one_too_many_(one_too_many) {
    buffer_.reserve(kIdleBufferBytes);
  }

  void start() {
    allow(one_too_many_ ? Duration(1s) : loop_.options->request_timeout);
    if (!stream_.encrypted()) {
      error_code error;
      std::ignore = stream_.next_layer().non_blocking(true, error);
      return read_header(error);
    }
    phase_ = Phase::handshake;
    stream_.handshake(then(&Connection::read_header));
  }

  void begin_shutdown() override {
    // Not a close: the read may have finished with a request that is yet to be seen, and needs its answer.
    if (phase_ == Phase::handshake || (awaits_header() && !has_begun())) cancel();
    if (deadline != Steady::time_point::max()) allow(kGraceWhenStopping);
  }

  void drop() override {
    error_code ignored;
    std::ignore = stream_.next_layer().close(ignored);
    hold(0);
    loop_.peers.erase(shared_from_this());
  }

  void watch_time(Steady::time_point now) override {
    if (phase_ == Phase::idle && buffer_.size() + parser_->got_some() > 0) {
      phase_ = Phase::header;
      allow(loop_.options->request_timeout);
    }
    if (phase_ == Phase::answer && client_has_hung_up()) hung_up_.request_stop();
    if (deadline >= now) return;
    const bool sending = phase_ == Phase::body || (phase_ == Phase::header && has_begun());
    if (!sending || std::exchange(too_slow_, true)) return drop();
    cancel();
    allow(1s);
  }

 private:
  using Step = void (Connection::*)(error_code);
  enum class Phase : std::uint8_t { handshake, idle, header, body, answer };

  struct Continuation {
    std::shared_ptr<Connection> connection;
    Step step;

    void operator()(error_code error, std::size_t /*bytes*/) const { ((*connection).*step)(error); }
  };

  Continuation then(Step step) { return {shared_from_this(), step}; }

  void allow(Steady::duration time) {
    deadline = Steady::now() + (loop_.stopping ? std::min<Steady::duration>(time, kGraceWhenStopping) : time);
  }

  void cancel() {
    error_code ignored;
    std::ignore = stream_.next_layer().cancel(ignored);
  }

  bool client_has_hung_up() {
    pollfd socket{stream_.next_layer().native_handle(), POLLRDHUP};
    return poll(&socket, 1, 0) > 0;
  }

  bool awaits_header() const { return phase_ == Phase::idle || phase_ == Phase::header; }

  bool has_begun() {
    error_code ignored;
    return parser_->got_some() || buffer_.size() > 0 || stream_.next_layer().available(ignored) > 0;
  }

  /// Counts so many bytes as its share of what is queued.
  void hold(std::size_t bytes) {
    const auto size = static_cast<std::int64_t>(bytes);
    if (size != held_) loop_.load->queued_bytes += size - std::exchange(held_, size);
  }

  /// Alone, anything fits.
  bool has_room_for(std::size_t bytes) const {
    const std::int64_t others = loop_.load->queued_bytes - held_;
    return bytes == 0 || others == 0 ||
           others + static_cast<std::int64_t>(bytes) <= loop_.options->max_queued_bytes;
  }

  void read_header(error_code error) {
    parser_.emplace();
    if (error || (loop_.stopping && !has_begun())) return drop();
    // A new connection has no time to be idle.
    phase_ = keep_alive_ ? Phase::idle : Phase::header;
    if (keep_alive_) allow(kIdleTimeout);
    too_slow_ = false;
    beast::http::async_read_header(stream_, buffer_, *parser_, then(&Connection::on_header));
  }

  void finish_header() {
    Request& request = parser_->request();
    if (parser_->upgrade()) upgrade_ = std::make_unique<WireRequest>(parser_->wire_request());
    request.websocket = parser_->upgrade() && beast::websocket::is_upgrade(*upgrade_);
    request.peer = peer_;
    request.memo = &memo_;
    request.secure = stream_.encrypted();
    if (proxy_) look_behind_proxies(request, loop_.options->proxies);
  }

  void on_header(error_code error) {
    phase_ = Phase::body;
    if (error) return fail(error);
    if (one_too_many_) return respond(overloaded("there are too many connections"), false);
    finish_header();
    parser_->eager(true);
    if (!parser_->is_done() && buffer_.size() > 0) {
      // A small body has mostly come with its header, and needs no second trip through the loop.
      buffer_.consume(parser_->put(buffer_.data(), error));
      if (error && error != beast::http::error::need_more) return fail(error);
    }
    if (parser_->is_done()) return on_body({});
    if (!loop_.handler->wants_body(parser_->request())) return hand_over(false);
    if (!has_room_for(parser_->content_length().value_or(1))) return shed();
    allow(loop_.options->request_timeout);
    buffer_.reserve(kReadBytes);
    if (!beast::iequals(parser_->request().header("Expect"), "100-continue")) return on_body({});
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(stream_, asio::buffer(kContinue.data(), kContinue.size()), then(&Connection::on_body));
  }

  void on_body(error_code error) {
    if (error) return fail(error);
    const std::size_t size = parser_->request().body.size();
    if (!has_room_for(size)) return shed();
    // Time that a quick start has earned cannot be saved up.
    const auto earned = 1s * (size / kSlowestBytesPerSecond - held_ / kSlowestBytesPerSecond);
    if (!loop_.stopping && earned > 0s)
      deadline =
          std::min<Steady::time_point>(deadline + earned, Steady::now() + loop_.options->request_timeout);
    hold(size);
    if (!parser_->is_done())
      return beast::http::async_read_some(stream_, buffer_, *parser_, then(&Connection::on_body));
    if (size == 0) return hand_over(true);
    const Result<bool> packed = is_gzip(content_encoding_of(parser_->request()));
    if (!packed) {
      Response refusal = problem_response(415, packed.error());
      refusal.headers.emplace_back("Accept-Encoding", "gzip");
      return respond(std::move(refusal), true);
    }
    if (!*packed) return hand_over(true);
    phase_ = Phase::answer;
    deadline = Steady::time_point::max();
    gunzip_ = std::make_unique<Gunzip>(std::exchange(parser_->request().body, {}), kMaxBodyBytes);
    unpack();
  }

  /// Takes one step, and lets the loop's other connections have their turn before the next.
  void unpack() {
    Request& request = parser_->request();
    const Result<bool> done = gunzip_->step();
    describe_as_unpacked(request, gunzip_->text().size());
    // So a caller with no key, or a route that takes little, costs one step.
    if (!done.value_or(false) && !loop_.handler->wants_body(request)) return hand_over(false);
    if (!done)
      return respond(problem_response(done.error().code == "too_large" ? 413 : 400, done.error()), true);
    if (!has_room_for(gunzip_->bytes_held())) return shed();
    hold(*done ? gunzip_->text().size() : gunzip_->bytes_held());
    if (!*done) return asio::post(loop_.context, [self = shared_from_this()] { self->unpack(); });
    request.body = std::move(gunzip_->text());
    hand_over(true);
  }

  void hand_over(bool whole) {
    phase_ = Phase::answer;
    deadline = Steady::time_point::max();
    gunzip_.reset();
    Request request = std::move(parser_->request());
    request.unread = !whole;
    if (request.method == "GET") request.hung_up = hung_up_.get_token();
    if (!whole) request.body.clear();
    loop_.handler->handle(std::move(request), [self = shared_from_this(), whole](Response&& response) {
      asio::dispatch(self->loop_.context, [self, whole, response = std::move(response)]() mutable {
        self->respond(std::move(response), whole);
      });
    });
  }

  void shed() { respond(overloaded("nothing was stored, because too many bytes are waiting"), false); }

  void fail(error_code error) {
    using Error = beast::http::error;
    if (too_slow_)
      return respond(
          problem_response(408, {"too_slow", "the request took too long to arrive; nothing was stored"}),
          false);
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

  /// Unless the request was `whole`, the connection cannot go on.
  void respond(Response&& response, bool whole) {
    phase_ = Phase::answer;
    std::string().swap(parser_->request().body);
    gunzip_.reset();
    // The reply to a change must not be withheld.
    if (parser_->verb() == beast::http::verb::get && response.body.size() > kReadBytes &&
        !has_room_for(response.body.size()))
      response = overloaded("too many bytes are waiting to be read");
    const bool upgrades = response.feed && response.content_type.empty();
    ++loop_.load->responses.at(upgrades ? 101 : response.status);
    if (!upgrades && parser_->verb() == beast::http::verb::head) response.feed.reset();
    if (response.feed) {
      hold(0);
      if (upgrades) {
        serve_websocket(loop_, std::move(stream_), std::move(*upgrade_), std::move(response.feed));
      } else {
        write_head(head_, response, "close", loop_.date);
        serve_event_stream(loop_, std::move(stream_), std::move(head_), std::move(response.feed));
      }
      loop_.peers.erase(shared_from_this());
      return;
    }
    keep_alive_ = whole && parser_->keep_alive() && !loop_.stopping;
    write_head(head_, response,
               !keep_alive_             ? "close"
               : parser_->is_http_1_0() ? "keep-alive"
                                        : "",
               loop_.date);
    if (parser_->verb() == beast::http::verb::head) response.body.clear();
    if (keep_alive_ && response.body.size() <= kIdleBufferBytes && !stream_.encrypted()) {
      // A short reply nearly always fits into the socket, and then needs no trip through the loop.
      error_code later;
      head_.erase(0, stream_.next_layer().write_some(asio::buffer(head_ += response.body), later));
      if (head_.empty()) return on_written({});
    } else {
      body_ = std::move(response.body);
    }
    hold(body_.size() > kIdleBufferBytes ? body_.size() : 0);
    allow(kWriteTimeout);
    asio::async_write(stream_, std::array{asio::buffer(head_), asio::buffer(body_)},
                      then(whole ? &Connection::on_written : &Connection::on_refused));
  }

  void on_written(error_code error) {
    if (error || !keep_alive_) return drop();
    std::string().swap(body_);
    hold(0);
    if (buffer_.capacity() >= kReadBytes) {
      buffer_.shrink_to_fit();
      buffer_.reserve(kIdleBufferBytes);
    }
    read_header({});
  }

  /// Closing with input unread would reset the connection, and the client would never see why.
  void on_refused(error_code error) {
    if (error) return drop();
    std::ignore = stream_.next_layer().shutdown(Socket::shutdown_send, error);
    allow(one_too_many_ ? 1s : kLingerTimeout);
    discard(error);
  }

  void discard(error_code error) {
    if (error) return drop();
    stream_.next_layer().async_read_some(asio::buffer(loop_.discarded), then(&Connection::discard));
  }

  Loop& loop_;
  Stream stream_;
  std::string peer_;
  bool proxy_;
  bool one_too_many_;
  beast::flat_buffer buffer_;
  std::optional<RequestParser> parser_;
  std::unique_ptr<WireRequest> upgrade_;  ///< Of the last request that asked for a WebSocket.
  std::unique_ptr<Gunzip> gunzip_;        ///< Only while a body is being unpacked.
  Memo memo_;
  std::stop_source hung_up_;
  std::string head_;
  std::string body_;
  std::int64_t held_ = 0;
  Phase phase_ = Phase::header;
  bool keep_alive_ = false;
  bool too_slow_ = false;
};

}  // namespace

void serve_http(Loop& loop, Stream stream, std::string peer, bool one_too_many) {
  const auto connection =
      std::make_shared<Connection>(loop, std::move(stream), std::move(peer), one_too_many);
  loop.peers.insert(connection);
  connection->start();
}

}  // namespace headcount::http
