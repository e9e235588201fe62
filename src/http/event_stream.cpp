// One stream of server-sent events: a response whose body goes on until the connection closes.

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include "http/loop.hpp"

namespace headcount::http {
namespace {

using namespace std::chrono_literals;

class EventStream final : public Peer, public std::enable_shared_from_this<EventStream> {
 public:
  EventStream(Loop& loop, Stream stream, std::shared_ptr<Feed> feed)
      : loop_(loop), stream_(std::move(stream)), feed_(std::move(feed)) {}

  void start(std::string head) {
    write(std::move(head));
    // The client has nothing more to send, so a read ends only when it goes.
    stream_.async_read_some(asio::buffer(loop_.discarded),
                            [self = shared_from_this()](beast::error_code, std::size_t) { self->drop(); });
  }

  void begin_shutdown() override { drop(); }

  void drop() override {
    beast::error_code ignored;
    std::ignore = stream_.next_layer().close(ignored);
    feed_.reset();
    loop_.peers.erase(shared_from_this());
  }

  void watch_time(Steady::time_point now) override {
    if (deadline < now) return drop();
    // A comment keeps proxies from closing a quiet stream.
    if (!busy_ && now - written_ > 15s) write(":\n\n");
    if (!busy_ && feed_ && feed_->wants_turn()) pump();
  }

 private:
  void pump() {
    if (!feed_) return;
    Feed::Next next = feed_->next([context = &loop_.context, weak = weak_from_this()] {
      asio::post(*context, [weak] {
        if (const std::shared_ptr<EventStream> self = weak.lock(); self && !self->busy_) self->pump();
      });
    });
    if (next.ended) return drop();
    if (next.message) write(*std::move(next.message));
  }

  void write(std::string text) {
    busy_ = true;
    output_ = std::move(text);
    written_ = Steady::now();
    deadline = written_ + 2min;
    asio::async_write(stream_, asio::buffer(output_),
                      [self = shared_from_this()](beast::error_code error, std::size_t) {
                        self->busy_ = false;
                        self->deadline = Steady::time_point::max();
                        std::string().swap(self->output_);
                        error ? self->drop() : self->pump();
                      });
  }

  Loop& loop_;
  Stream stream_;
  std::shared_ptr<Feed> feed_;
  std::string output_;
  Steady::time_point written_;
  bool busy_ = false;
};

}  // namespace

void serve_event_stream(Loop& loop, Stream stream, std::string head, std::shared_ptr<Feed> feed) {
  const auto events = std::make_shared<EventStream>(loop, std::move(stream), std::move(feed));
  loop.peers.insert(events);
  events->start(std::move(head));
  if (loop.stopping) events->begin_shutdown();
}

}  // namespace headcount::http
