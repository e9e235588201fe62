#pragma once

#include <deque>
#include <map>
#include <string>

#include "formats/ids.hpp"
#include "sources/consumer.hpp"

namespace headcount::sources {

/// Identities for messages that have none. One that comes again after a reconnection gets the identity that
/// it had, as far as its bytes and the broker's marks can tell. They last only as long as this process.
class StandIns {
 public:
  std::string identity_for(const Message& message);
  bool any_unconfirmed() const { return !unconfirmed_.empty(); }
  /// None of the messages so far will come again.
  void confirm() { unconfirmed_.clear(); }
  void reconnected();

 private:
  using Digest = std::size_t;

  const std::string stem_ = new_trace_id().substr(0, 12);
  std::int64_t given_ = 0;
  std::deque<std::pair<Digest, std::int64_t>> unconfirmed_;
  std::multimap<Digest, std::int64_t> expected_again_;
};

}  // namespace headcount::sources
