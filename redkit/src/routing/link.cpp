#include "routing/link.hpp"

#include <utility>

#include "base/clock.hpp"

namespace redkit {
namespace {

constexpr Duration kRetirement{200};

}  // namespace

Link::Link(Loop& loop, const Address& address, Owner& owner)
    : config_(loop.config()),
      owner_(owner),
      check_(loop, [this] { check(); }),
      connection_(loop, address, Connection::Peer::server,
                  {[this](const Connection::Hello&) {
                     if (is_retired()) return fail("it is no longer a primary");
                     for (Ticket& ticket : std::exchange(unsent_, {})) send(std::move(ticket));
                   },
                   [this](Reply&& reply) { take(std::move(reply)); },
                   [this](const Fault& fault) { closed(fault); }}) {}

void Link::send(Ticket ticket) {
  if (ticket.done()) return;
  if (!is_open()) return unsent_.push_back(std::move(ticket));
  if (sent_.empty()) {
    busy_since_ = now();
    check_.no_later_than(busy_since_ + config_.connect_timeout);
  }
  sent_.emplace_back(std::move(ticket), scripts_, connection_.output());
  if (is_swamped()) check_.no_later_than(now());
}

void Link::retire() {
  closes_at_ = std::min(closes_at_, after(is_open() ? kRetirement : Duration::zero()));
  check_.no_later_than(closes_at_);
}

void Link::take(Reply&& reply) {
  if (sent_.empty()) return fail("it sent a reply that nothing asked for");
  std::optional<Reply> outcome = sent_.front().take(std::move(reply));
  if (!outcome) return;
  const Ticket ticket = std::move(sent_.front()).ticket();
  sent_.pop_front();
  owner_.answered(*this, ticket, *std::move(outcome));
}

/// A slow command is no reason to fail the others, so a link is given up only when it has been silent for
/// `connect_timeout` and nobody waits for the reply that is due.
void Link::check() {
  if (now() >= closes_at_) return fail("it is no longer a primary");
  if (is_swamped()) return fail("it has fallen too far behind");
  Moment next = closes_at_;
  if (!sent_.empty()) {
    const Moment stalled = std::max(busy_since_, connection_.heard_at()) + config_.connect_timeout;
    const Ticket& due = sent_.front().ticket();
    if (now() >= stalled && due.done()) return fail("it has stopped answering");
    next = std::min(next, now() < stalled ? stalled : after(config_.connect_timeout / 8 + Duration{1}));
  }
  if (next != Moment::max()) check_.set(next);
}

void Link::closed(const Fault& fault) {
  const auto alive = shared_from_this();
  std::vector<Ticket> left = std::exchange(unsent_, {});
  for (const Exchange& exchange : std::exchange(sent_, {})) left.push_back(exchange.ticket());
  owner_.closed(*this, fault, std::move(left));
}

}  // namespace redkit
