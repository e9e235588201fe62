#pragma once

#include <redkit/client.hpp>

#include "live/live_store.hpp"

namespace headcount::redis {

/// Live state in Redis. The client's prefix must be that of one database alone.
class RedisStore final : public LiveStore {
 public:
  explicit RedisStore(redkit::Client client) : client_(std::move(client)) {}

  bool shared() const override { return true; }
  std::shared_ptr<LiveState> open(const Standpoint& site) override;
  void remove(SiteKey site) override;

 private:
  redkit::Client client_;
};

}  // namespace headcount::redis
