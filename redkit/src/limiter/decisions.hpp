#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "base/bell.hpp"
#include "redkit/rate_limiter.hpp"

namespace redkit {

/// Asks Redis for one limiter's decisions. Thread-safe, and owned by a shared_ptr.
///
/// Most of a decision's time in Redis goes to starting the script. So while many are on their way to a single
/// server, further ones gather, and share a run of it.
class Decisions : public std::enable_shared_from_this<Decisions> {
 public:
  /// The options must have been checked.
  Decisions(Client client, std::string_view name, const RateLimiterOptions& options);

  Key key_of(std::string_view key) const { return Key(std::string(stem_).append(key)); }
  /// Gives the script's reply for this key, or a failure.
  Task<Reply> ask(Key key, std::int64_t cost);

 private:
  struct Request : Bell {
    Request(Key its_key, std::int64_t its_cost, Moment by)
        : key(std::move(its_key)), cost(its_cost), deadline(by) {}

    Key key;
    std::int64_t cost;
    Moment deadline;
    Reply reply;
    std::atomic<bool> answered = false, given_up = false;
  };

  Command new_command() const;
  void send_batch();

  const Client client_;
  const RateLimiterOptions options_;
  const Script* script_;
  std::string stem_;
  bool knows_repeats_ = false;

  std::atomic<int> single_calls_ = 0;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Request>> gathered_;
  int batches_ = 0;  ///< On their way, or about to be sent.
};

}  // namespace redkit
