#include "transport/connection.hpp"

#include "base/clock.hpp"
#include "transport/reaction.hpp"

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
    const bool sentinel = peer_ == Peer::sentinel;
    const std::string& user = sentinel ? config_.sentinel_user : config_.user;
    const std::string& password = sentinel ? config_.sentinel_password : config_.password;
    Command hello("HELLO", 2);
    if (!user.empty() || !password.empty()) hello.add("AUTH", user.empty() ? "default" : user, password);
    if (!config_.name.empty()) hello.add("SETNAME", config_.name);
    encode(socket->output(), hello);
    if (sentinel || config_.database == 0) return;
    encode(socket->output(), Command("SELECT", config_.database));
    ++greetings_due_;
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
    if (reply.failed()) {
      const bool passing = reaction_to(reply.failure()).kind != Reaction::Kind::deliver ||
                           reply.failure().starts_with("ERR max number of clients");
      return passing ? fail(reply.failure()) : end({reply, true});
    }
    if (hello_.mode.empty()) {
      std::string role;
      try {
        for (std::size_t index = 0; index + 1 < reply.array().size(); index += 2) {
          const std::string& field = reply[index].string();
          if (field == "id") hello_.id = reply[index + 1].integer();
          if (field == "mode") hello_.mode = reply[index + 1].string();
          if (field == "role") role = reply[index + 1].string();
        }
      } catch (const Error&) {
        return fail("its answer to HELLO is not that of Redis", true);
      }
      if (hello_.mode == "sentinel" && peer_ == Peer::server)
        return fail("it is a Sentinel; use redis+sentinel://host:port/primary", true);
      if (hello_.mode != "sentinel" && peer_ == Peer::sentinel) return fail("it is no Sentinel", true);
      // HELLO tells the role as ROLE does, and needs no permission.
      if (config_.uses_sentinel() && peer_ == Peer::server && role != "master")
        return fail("it is not the primary");
    }
    if (--greetings_due_ > 0) return;
    open = true;
    events_.opened(hello_);
  }

  const Config& config_;
  Peer peer_;
  Events events_;
  Alarm patience_;
  ReplyParser parser_;
  Hello hello_;
  int greetings_due_ = 1;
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
