#include "transport/connection.hpp"

#include "base/clock.hpp"

namespace redkit {

class Connection::State : public std::enable_shared_from_this<State> {
 public:
  State(Loop& loop, Address to, Peer peer, Events events)
      : address(std::move(to)),
        config_(loop.config()),
        peer_(peer),
        events_(std::move(events)),
        patience_(loop, [this] {
          if (!open) fail("no answer within connect_timeout");
        }) {
    patience_.set(after(config_.connect_timeout));
    socket = loop.connect(
        address, {[this] { log_in(); }, [this](std::string_view bytes) { receive(bytes); },
                  [this](const std::string& cause, bool lasting) { fail(cause, lasting && !open); }});
  }

  void close() {
    open = false;
    closed_ = true;
    socket->close();
  }

  void fail(std::string_view cause, bool lasting = false) {
    end({Reply(Reply::Kind::unavailable, address.text().append(": ").append(cause)), lasting, open});
  }

  Address address;
  std::shared_ptr<Socket> socket;
  bool open = false;
  Moment heard_at;

 private:
  void end(const Fault& fault) {
    if (closed_) return;
    const auto alive = shared_from_this();
    close();
    events_.closed(fault);
  }

  void log_in() {
    Credentials login{config_.user, config_.password};
    try {
      if (peer_ == Peer::sentinel) login = {config_.sentinel_user, config_.sentinel_password};
      if (peer_ == Peer::server && config_.credentials) login = config_.credentials();
    } catch (const std::exception& error) {
      return fail(std::string("the credentials cannot be had: ") + error.what());
    }
    handshake_.emplace(config_, peer_ == Peer::sentinel, std::move(login));
    handshake_->begin(socket->output());
  }

  void receive(std::string_view bytes) {
    const auto alive = shared_from_this();
    heard_at = now();
    parser_.feed(bytes);
    while (!closed_) {
      std::optional<Reply> reply = parser_.next();
      if (!reply) break;
      open ? events_.replied(*std::move(reply)) : take_greeting(*reply);
    }
    if (!parser_.fault().empty())
      fail(std::string(open ? "hiredis cannot read a reply: " : "it does not speak RESP: ")
               .append(parser_.fault()),
           !open);
  }

  void take_greeting(const Reply& reply) {
    const Handshake::Outcome outcome =
        handshake_->take(reply, [this]() -> std::string& { return socket->output(); });
    if (outcome.refusal) return end({*outcome.refusal, true});
    if (!outcome.problem.empty()) return fail(outcome.problem, outcome.lasting);
    if (!outcome.done) return;
    open = true;
    const Hello hello = handshake_->hello();
    handshake_.reset();
    events_.opened(hello);
  }

  const Config& config_;
  Peer peer_;
  Events events_;
  Alarm patience_;
  ReplyParser parser_;
  std::optional<Handshake> handshake_;
  bool closed_ = false;
};

Connection::Connection(Loop& loop, Address address, Peer peer, Events events)
    : state_(std::make_shared<State>(loop, std::move(address), peer, std::move(events))) {}

Connection::~Connection() { state_->close(); }

const Address& Connection::address() const { return state_->address; }
bool Connection::is_open() const { return state_->open; }
Moment Connection::heard_at() const { return state_->heard_at; }
std::string& Connection::output() { return state_->socket->output(); }
void Connection::fail(std::string_view cause) { state_->fail(cause); }

}  // namespace redkit
