#pragma once

#include <map>
#include <memory>
#include <vector>

#include "routing/discovery.hpp"
#include "routing/links.hpp"

namespace redkit {

/// Takes each request to its server, and on through redirections, retries and failovers, until it has an
/// outcome or its call's deadline comes.
///
/// A request is sent again only if Redis said that it did not run, or if it is marked idempotent.
class Router final : private Link::Owner {
 public:
  Router(Loop& loop, Discovery& discovery);

  void start(const std::shared_ptr<Call>& call);
  /// Ends a call as its deadline would. It need not have started yet.
  void cancel(Call& call, std::string_view cause);
  void cancel_all(std::string_view cause, bool only_blocking);

  std::size_t open_calls() const { return calls_.size(); }

  /// Of the connections that all calls share. One counts as connected at its first reply that is no error.
  struct Events {
    std::function<void()> connected, disconnected;
  } events;

 private:
  void answered(Link& link, const Ticket& ticket, Reply&& outcome) override;
  void closed(Link& link, const Fault& fault, std::vector<Ticket> left) override;

  void route(Ticket ticket);
  const Address* server_for(const Ticket& ticket) const;
  void send(Ticket ticket, const Address& server);
  void try_later(Ticket ticket, std::string_view trouble);
  void retry(Moment due_by);
  void hear(Discovery::News news);
  void expire();
  void trace(const Call& call, std::size_t index) const;
  void complete(Call& call, std::size_t index, Reply&& outcome);

  const Config& config_;
  Discovery& discovery_;
  Links links_;

  std::multimap<Moment, std::shared_ptr<Call>> calls_;  ///< By deadline.
  std::size_t pending_ = 0;                             ///< Requests of those calls.
  std::uint64_t serial_ = 0;
  Alarm next_deadline_;

  std::vector<Ticket> unrouted_;  ///< Waiting for the topology.
  std::multimap<Moment, Ticket> backing_off_;
  Alarm next_retry_;
};

}  // namespace redkit
