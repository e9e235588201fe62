#include "transport/conversation.hpp"

#include "base/clock.hpp"

namespace redkit {
namespace {

bool is_push(const Reply& reply) {
  // A line of MONITOR starts with its time.
  if (reply.kind() == Reply::Kind::string) return reply.string()[0] >= '0' && reply.string()[0] <= '9';
  if (reply.kind() != Reply::Kind::array || reply.array().size() < 3 ||
      reply[0].kind() != Reply::Kind::string)
    return false;
  return reply[0].string() == "message" || reply[0].string() == "pmessage";
}

}  // namespace

Conversation::Conversation(Loop& loop, const Address& address, Connection::Peer peer, Events events)
    : config_(loop.config()),
      check_(loop, [this] { check(); }),
      connection_(
          loop, address, peer,
          {[this, opened = std::move(events.opened)](const Connection::Hello& hello) {
             check_.set(after(config_.heartbeat));
             opened(hello);
           },
           [this, pushed = std::move(events.pushed)](Reply&& reply) { take(std::move(reply), pushed); },
           std::move(events.closed)}) {}

void Conversation::ask(const Command& command, Answered answered) {
  if (waiting_.empty()) asked_at_ = now();
  waiting_.push_back(std::move(answered));
  encode(connection_.output(), command);
  check_.no_later_than(asked_at_ + config_.connect_timeout);
}

void Conversation::take(Reply&& reply, const Answered& pushed) {
  if (pushed && is_push(reply)) return pushed(std::move(reply));
  if (waiting_.empty()) return connection_.fail("it sent a reply that nothing asked for");
  const Answered answered = std::move(waiting_.front());
  waiting_.pop_front();
  if (waiting_.empty()) check_.no_later_than(after(config_.heartbeat));
  if (answered) answered(std::move(reply));
}

void Conversation::check() {
  if (!is_open()) return;
  const Moment due = waiting_.empty() ? connection_.heard_at() + config_.heartbeat
                                      : std::max(asked_at_, connection_.heard_at()) + config_.connect_timeout;
  if (now() < due) return check_.set(due);
  if (!waiting_.empty()) return connection_.fail("no answer within connect_timeout");
  ask(Command("PING"));
}

}  // namespace redkit
