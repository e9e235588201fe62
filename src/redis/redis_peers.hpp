#pragma once

#include <redkit/election.hpp>

#include "sites/peers.hpp"

namespace headcount::redis {

/// Stands for election for as long as it lives.
class RedisPeers final : public Peers {
 public:
  /// `lead`, if given, runs on a thread of its own in each term as the leader, until the term is over.
  RedisPeers(const redkit::Client& client, std::string name,
             std::function<void(const std::stop_token&)> lead = {});

  const std::string& name() const override { return name_; }
  bool leads() const override { return election_.is_leader(); }
  void resign() override { election_.resign(); }
  std::shared_ptr<void> claim(const std::string& job) override;
  std::shared_ptr<void> listen(std::function<void(SiteKey, Position)> heard) override;

 private:
  redkit::Client client_;
  std::string name_;
  redkit::Election election_;
};

}  // namespace headcount::redis
