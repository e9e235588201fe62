#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

/// One unbroken time as the leader.
struct Term {
  /// Greater than that of every earlier term.
  std::int64_t fence = 0;
  /// Fires before another candidate can be elected. Its callbacks must not block.
  std::stop_token over;
};

struct ElectionOptions {
  /// This candidate's name, for Election::leader.
  std::string candidate;
  /// How long there is no leader after one has died.
  Duration lease = std::chrono::seconds{15};
  /// So many replicas must confirm the leader's lease.
  int replicas = 0;
  /// Runs on the election's own thread at the start of each term, and must return soon after the term is
  /// over. Returning earlier does not end the term; throwing does. Optional.
  std::function<void(const Term&)> lead;
};

/// Stands for election for as long as it lives, through any failure of Redis. It is thread-safe.
class Election {
 public:
  Election(Client client, std::string_view name, ElectionOptions options = ElectionOptions());
  Election(Election&&) noexcept;
  Election& operator=(Election&&) noexcept;
  /// Ends its term, waits for `lead` to return, and hands over.
  ~Election();

  /// Nothing unless this candidate leads now. Asks no server.
  std::optional<Term> term() const;
  bool is_leader() const { return term().has_value(); }
  /// Waits until this candidate leads. Nothing if it does not within `wait`, or `stop` fires.
  std::optional<Term> wait_for_term(Duration wait, const std::stop_token& stop = {}) const {
    return async_wait_for_term(wait).get(stop);
  }
  Task<std::optional<Term>> async_wait_for_term(Duration wait) const;
  /// The name of whoever leads.
  std::optional<std::string> leader() const { return async_leader().get(); }
  Task<std::optional<std::string>> async_leader() const;

  /// Ends its term, and lets the others go first before it stands again.
  void resign();

 private:
  class Campaign;
  std::unique_ptr<Campaign> campaign_;
};

}  // namespace redkit
