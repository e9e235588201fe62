#include "postgres/listener.hpp"

#include "postgres/schema.hpp"

namespace headcount::postgres {

RosterListener::News RosterListener::next() {
  using namespace std::chrono_literals;
  try {
    if (!connection_) {
      connection_.emplace(url_, "LISTEN " + std::string(kRosterChannel));
      connection_->wait_at_most(3s);
      return {.gap = true};
    }
    // A connection that was cut without a word would stay silent for ever.
    if (const auto now = std::chrono::steady_clock::now(); now - checked_at_ > 5s) {
      checked_at_ = now;
      connection_->query("SELECT 1");
    }
    return {connection_->notifications(100ms)};
  } catch (const StoreError&) {
    connection_.reset();
    throw;
  }
}

}  // namespace headcount::postgres
