#pragma once

#include "api/access/presence_grant.hpp"
#include "api/api.hpp"

namespace headcount {

/// The protocol of one presence WebSocket. docs/presence.md describes it.
class PresenceSocket final : public http::Feed {
 public:
  /// `zones` are joined once the handshake is over, and the grant must allow them. `origin` is empty unless a
  /// page from elsewhere has opened the socket. `allowance` is a visitor's place among those of their
  /// address.
  PresenceSocket(const Services& services, Site& site, PresenceGrant grant, std::vector<std::string> zones,
                 std::string origin, std::shared_ptr<void> allowance);
  ~PresenceSocket() override;

  static std::size_t most_zones(const PresenceGrant& grant) {
    return grant.visitor ? 10 : SitePresence::kMostZonesOfASocket;
  }
  static Problem not_allowed(const PresenceGrant& grant, const std::string& zone_id);

  Next next(std::function<void()> wake) override;
  bool wants_turn() override;
  void receive(std::string_view message) override;
  std::chrono::seconds silence_timeout() const override { return std::chrono::seconds{20}; }
  void fell_silent(Steady::duration since) override {
    silent_for_ = std::chrono::duration_cast<Duration>(since);
  }

 private:
  std::optional<Next> ending() const;
  Result<void> obey(std::string_view key, const json::value& value);
  void apply_grant();

  const Services& services_;
  const std::shared_ptr<SitePresence> presence_;
  PresenceGrant grant_;
  Participant self_;
  std::vector<std::string> first_zones_;
  const std::string origin_;
  Position rules_;  ///< The site's, when the grant was last applied.
  Duration silent_for_{};
  /// The time by which the messages so far would have come at the allowed rate.
  Steady::time_point paced_until_;
  bool flooding_ = false;
};

}  // namespace headcount
