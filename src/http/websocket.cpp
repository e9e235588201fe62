// One WebSocket: writes what its feed gives, one message at a time, and gives the feed what it reads.

#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "http/loop.hpp"

namespace headcount::http {
namespace {

using namespace std::chrono_literals;
using beast::error_code;
namespace websocket = beast::websocket;

constexpr std::size_t kLongestMessage = std::size_t{8} << 10;
/// Small, since what waits in the kernel for a slow reader is out of date by the time it is read.
constexpr int kSendBufferBytes = 32 << 10;

class Subscriber final : public Peer, public std::enable_shared_from_this<Subscriber> {
 public:
  Subscriber(Loop& loop, Stream stream, std::shared_ptr<Feed> feed)
      : loop_(loop), stream_(std::move(stream)), feed_(std::move(feed)) {
    ++loop_.load->websockets;
  }

  void accept(WireRequest upgrade) {
    error_code ignored;
    std::ignore =
        beast::get_lowest_layer(stream_).set_option(Socket::send_buffer_size(kSendBufferBytes), ignored);
    stream_.set_option(websocket::stream_base::timeout{30s, feed_->silence_timeout(), true});
    stream_.control_callback([this](websocket::frame_type, beast::string_view) { heard_ = Steady::now(); });
    stream_.set_option(websocket::stream_base::decorator(
        [](websocket::response_type& response) { response.set(beast::http::field::server, "headcount"); }));
    stream_.read_message_max(kLongestMessage);
    stream_.auto_fragment(false);
    upgrade_ = std::make_unique<WireRequest>(std::move(upgrade));
    stream_.async_accept(*upgrade_, then(&Subscriber::on_accepted));
  }

  void begin_shutdown() override {
    ending_ = true;
    deadline = Steady::now() + 1s;
    if (!busy_) pump({});
  }

  void watch_time(Steady::time_point now) override {
    if (deadline < now) return drop();
    // A client that does not read must still be closed when its feed ends.
    if (feed_ && feed_->wants_turn()) {
      if (busy_) deadline = std::min(deadline, now + 2s);
      on_woken();
    }
  }

  void drop() override {
    error_code ignored;
    std::ignore = beast::get_lowest_layer(stream_).close(ignored);
    feed_.reset();
    if (loop_.peers.erase(shared_from_this()) > 0) --loop_.load->websockets;
  }

 private:
  using Step = void (Subscriber::*)(error_code);

  struct Continuation {
    std::shared_ptr<Subscriber> subscriber;
    Step step;

    void operator()(error_code error, std::size_t /*bytes*/ = 0) const { ((*subscriber).*step)(error); }
  };

  Continuation then(Step step) { return {shared_from_this(), step}; }

  void on_accepted(error_code error) {
    upgrade_.reset();
    if (error) return drop();
    stream_.async_read(input_, then(&Subscriber::on_read));
    pump({});
  }

  void on_read(error_code error) {
    if (error == beast::error::timeout && feed_) feed_->fell_silent(Steady::now() - heard_);
    if (error || !feed_) return drop();
    heard_ = Steady::now();
    feed_->receive({static_cast<const char*>(input_.cdata().data()), input_.size()});
    input_.clear();
    input_.shrink_to_fit();
    stream_.async_read(input_, then(&Subscriber::on_read));
    on_woken();
  }

  void on_woken() {
    woken_ = true;
    if (busy_) return;
    // Changes that follow a message closely share the next one.
    busy_ = Steady::now() < written_ + BatchTimer::kInterval;
    busy_ ? pump_later() : pump({});
  }

  void pump_later() {
    loop_.batch_timer.join([self = shared_from_this()] { self->pump({}); });
  }

  void pump(error_code error) {
    if (error || !feed_) return drop();
    deadline = ending_ ? deadline : Steady::time_point::max();
    const auto wake = [context = &loop_.context, weak = weak_from_this()] {
      asio::post(*context, [weak] {
        const std::shared_ptr<Subscriber> self = weak.lock();
        if (self) self->on_woken();
      });
    };
    Feed::Next next = ending_ ? Feed::Next{.ended = true} : feed_->next(wake);
    busy_ = next.ended || next.message || next.ask_again;
    woken_ = !next.wakes;
    if (next.ended) {
      deadline = Steady::now() + 1s;
      stream_.async_close(
          websocket::close_reason(static_cast<websocket::close_code>(next.close_code),
                                  beast::string_view(next.close_reason.data(), next.close_reason.size())),
          then(&Subscriber::on_closed));
    } else if (next.message) {
      output_ = *std::move(next.message);
      stream_.async_write(asio::buffer(output_), then(&Subscriber::on_written));
    } else if (next.ask_again) {
      pump_later();
    }
  }

  void on_written(error_code error) {
    if (error) return drop();
    std::string().swap(output_);
    written_ = Steady::now();
    busy_ = woken_ || ending_;
    if (busy_) pump_later();
  }

  void on_closed(error_code /*error*/) { drop(); }

  Loop& loop_;
  websocket::stream<Stream, false> stream_;
  std::shared_ptr<Feed> feed_;
  std::unique_ptr<WireRequest> upgrade_;
  Steady::time_point heard_ = Steady::now();
  beast::flat_buffer input_;
  std::string output_;
  bool busy_ = true;    ///< Something under way will call pump.
  bool woken_ = false;  ///< The feed may have more than it last gave.
  Steady::time_point written_;
  bool ending_ = false;
};

}  // namespace

void serve_websocket(Loop& loop, Stream stream, WireRequest upgrade, std::shared_ptr<Feed> feed) {
  const auto subscriber = std::make_shared<Subscriber>(loop, std::move(stream), std::move(feed));
  loop.peers.insert(subscriber);
  subscriber->accept(std::move(upgrade));
  if (loop.stopping) subscriber->begin_shutdown();
}

}  // namespace headcount::http
