#pragma once

#include <map>
#include <memory>
#include <vector>

#include "routing/link.hpp"

namespace redkit {

/// The links to each server: one that all calls share, and one for each call that blocks.
class Links {
 public:
  Links(Loop& loop, Link::Owner& owner) : loop_(loop), owner_(owner) {}

  /// Both connect if they must.
  Link& shared(const Address& server);
  /// Null if too many are in use.
  Link* idle_own(const Address& server);

  bool has_open_shared(const Address& server) const;
  /// A link that `idle_own` gave is idle again.
  void give_back(Link& link);
  /// Drops a link that has closed. Returns whether it was a shared one.
  bool forget(const Link& link);

  void retire(const Address& server);
  void retire_all_but(const std::vector<Address>& servers);

 private:
  struct Server {
    std::shared_ptr<Link> shared;
    std::vector<std::shared_ptr<Link>> own;
  };

  Loop& loop_;
  Link::Owner& owner_;
  std::map<Address, Server> servers_;
  std::vector<std::shared_ptr<Link>> retired_;
};

}  // namespace redkit
