#pragma once

#include <list>
#include <map>
#include <optional>

#include "routing/topology.hpp"
#include "transport/conversation.hpp"

namespace redkit {

/// Finds the primaries, and keeps finding them.
///
/// It talks to one *informant* at a time: a Sentinel, or a node of the Cluster. When that fails it turns to
/// the next. It asks at intervals, when a Sentinel announces a failover, and when it is told of trouble. A
/// single server needs asking only once, to learn that it is one.
class Discovery {
 public:
  enum class News : std::uint8_t {
    confirmed,  ///< The topology is current, and as it was.
    changed,
    doubted,  ///< A connection to a primary broke.
    failed    ///< No informant answered; see `fault`.
  };
  using Observers = std::list<std::function<void(News)>>;

  explicit Discovery(Loop& loop);

  /// False at first, and with Sentinel from a broken connection until it has been asked again.
  bool is_current() const { return current_; }
  const Topology& topology() const { return topology_; }
  const Fault& fault() const { return fault_; }
  /// They are told at once, and must not change this list meanwhile.
  Observers& observers() { return observers_; }

  /// Asks soon. Many calls cost one question.
  void refresh();
  /// A server has failed to answer.
  void suspect(const Address& server);
  /// A connection to a server has ended. If it never opened, the informant may be out of date.
  void closed(const Address& server, const Fault& fault);
  /// The shared connection to a server is gone.
  void disconnected(const Address& server);

  /// An address that `teller` announced, as one to connect to.
  Address locate(Address announced, const Address& teller) const;
  void moved(std::uint16_t slot, const Address& owner);
  /// Counts a server as a primary for a while, though it may have no slot yet.
  void importing(const Address& server);

 private:
  void inquire();
  void opened(const Connection::Hello& hello);
  void watch_sentinel();
  void take_answer(const Reply& reply);
  void adopt(Topology topology);
  void turn_to_next(const Fault& fault);
  void tell(News news);

  Loop& loop_;
  const Config& config_;
  Topology topology_;
  bool current_ = false;
  bool single_ = false;
  Fault fault_;
  Observers observers_;
  std::map<Address, Moment> importers_;  ///< Until when.

  Alarm next_inquiry_;
  Moment earliest_inquiry_;
  bool asking_ = false;
  bool ask_again_ = false;
  std::size_t turn_ = 0;
  std::size_t failures_ = 0;  ///< In this round.
  bool all_lasting_ = true;
  std::optional<Conversation> informant_, announcements_;
};

}  // namespace redkit
