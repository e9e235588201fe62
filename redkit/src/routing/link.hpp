#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "routing/exchange.hpp"
#include "transport/connection.hpp"

namespace redkit {

/// A connection that carries requests, and pairs replies with them strictly in order. A request whose
/// caller has given up keeps its place, so that its late reply goes to nobody else.
class Link : public std::enable_shared_from_this<Link> {
 public:
  class Owner {
   public:
    virtual void answered(Link& link, const Ticket& ticket, Reply&& outcome) = 0;
    /// `left` are its requests, oldest first; those that were sent are still `in_flight`.
    virtual void closed(Link& link, const Fault& fault, std::vector<Ticket> left) = 0;

   protected:
    ~Owner() = default;
  };

  Link(Loop& loop, const Address& address, Owner& owner);

  const Address& address() const { return connection_.address(); }
  bool is_open() const { return connection_.is_open(); }
  bool is_idle() const { return unsent_.empty() && sent_.empty() && session.expired(); }
  bool is_retired() const { return closes_at_ != Moment::max(); }

  void send(Ticket ticket);
  /// It gets no more requests, and closes after a moment for the replies that are on their way.
  void retire();
  void fail(std::string_view cause) { connection_.fail(cause); }

  // The router's.
  std::uint64_t number = 0;  ///< Given with the first reply that is no error.
  std::weak_ptr<Session> session;

 private:
  void take(Reply&& reply);
  /// Requests that were given up count for no other limit.
  bool is_swamped() const { return sent_.size() / 2 > config_.max_pending; }
  void check();
  void closed(const Fault& fault);

  const Config& config_;
  Owner& owner_;
  std::vector<Ticket> unsent_;
  std::deque<Exchange> sent_;
  SentScripts scripts_;
  Moment busy_since_;
  Moment closes_at_ = Moment::max();
  Alarm check_;
  Connection connection_;
};

}  // namespace redkit
