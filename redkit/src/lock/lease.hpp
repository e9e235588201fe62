#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "redkit/client.hpp"

namespace redkit {

/// This process's view of something that a server holds for it for a limited time.
///
/// The server starts counting when a command arrives, which is after it was sent. So a lease that is timed
/// here from the send, less a margin for clocks and a late timer, ends here first.
class Lease {
 public:
  enum class Renewal : std::uint8_t { done, refused, failed };
  /// Starts one renewal without blocking, and reports it once, by the deadline, on any thread but a loop's.
  using Renew = std::function<void(Moment deadline, std::function<void(Renewal)> report)>;

  /// What follows when it runs out for want of a renewal. The loss signal fires either way.
  enum class Lapse : std::uint8_t {
    ends,
    recovers  ///< Renewals go on until one is refused, as the server takes them while nobody else has stepped
              ///< in.
  };

  /// With no `renew` it just runs out.
  Lease(const Client& client, Duration length, Moment sent, Renew renew, Lapse lapse = Lapse::ends);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { end(); }

  /// Renews by an idempotent command that answers 1, or 0 if the thing is no longer ours.
  static Renew by_command(Client client, Command command);
  /// Whether a lease that was asked for at `sent` is of any use now.
  static bool is_alive(Duration length, Moment sent);

  bool held() const;
  std::stop_token lost() const;
  /// Stops renewing, without the loss signal. Returns whether it was held until now.
  bool end();

 private:
  class State;

  Client client_;
  std::shared_ptr<State> state_;
  std::shared_ptr<void> on_break_;
};

}  // namespace redkit
