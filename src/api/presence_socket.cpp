#include "api/presence_socket.hpp"

#include <fmt/format.h>

#include "formats/ids.hpp"

namespace headcount {

using namespace std::chrono_literals;

PresenceSocket::PresenceSocket(const Services& services, Site& site, PresenceGrant grant,
                               std::vector<std::string> zones, std::string origin,
                               std::shared_ptr<void> allowance)
    : services_(services),
      presence_(services.presence.of(site)),
      grant_(std::move(grant)),
      self_{grant_.person_id, grant_.data, grant_.sees_members, std::move(allowance), services.stores.now()},
      first_zones_(std::move(zones)),
      origin_(std::move(origin)),
      rules_(site.state()->head.rules) {}

PresenceSocket::~PresenceSocket() {
  presence_->disconnect(self_, services_.stores.now() - silent_for_, services_.presence.stopping());
}

Problem PresenceSocket::not_allowed(const PresenceGrant& grant, const std::string& zone_id) {
  if (!grant.visitor)
    return {"forbidden", fmt::format("the token is not for the zone {}", in_quotes(zone_id))};
  return {"forbidden", fmt::format("the zone {} is not open to visitors", in_quotes(zone_id))};
}

std::optional<http::Feed::Next> PresenceSocket::ending() const {
  const auto with = [](std::uint16_t code, std::string_view reason) {
    return Next{.ended = true, .close_code = code, .close_reason = reason};
  };
  const Site::SharedState state = presence_->site().state();
  const Instant now = services_.stores.now();
  if (state->deleted) return with(1001, "the site has been deleted");
  if (self_.erased) return with(4004, "the person has been erased");
  if (flooding_) return with(1008, "too many messages");
  if (now >= grant_.expires) return with(4001, "the token has expired");
  if (!grant_.is_vouched_for(services_.keyring, now)) return with(4003, "the key is no longer allowed");
  if (!origin_.empty() && !is_allowed_origin(origin_, state->head.rulebook->settings()))
    return with(4003, "the origin is no longer allowed");
  return std::nullopt;
}

bool PresenceSocket::wants_turn() {
  return ending() || (grant_.visitor && presence_->site().state()->head.rules != rules_);
}

void PresenceSocket::apply_grant() {
  const SiteHead head = presence_->site().state()->head;
  rules_ = head.rules;
  presence_->update(self_, grant_.data, grant_.sees_members, [&](const std::string& zone_id) {
    return grant_.allows(zone_id, head.rulebook->settings());
  });
}

http::Feed::Next PresenceSocket::next(std::function<void()> wake) {
  if (std::optional<Next> end = ending()) return *std::move(end);
  for (const std::string& zone_id : std::exchange(first_zones_, {}))
    presence_->join(self_, zone_id, most_zones(grant_));
  if (grant_.visitor && presence_->site().state()->head.rules != rules_) apply_grant();
  return {.message = presence_->next_message(self_, std::move(wake)), .wakes = true};
}

void PresenceSocket::receive(std::string_view message) {
  constexpr auto kPace = 50ms;
  constexpr int kBurst = 200;
  paced_until_ = std::max(paced_until_, Steady::now()) + kPace;
  flooding_ |= paced_until_ > Steady::now() + kBurst * kPace;
  if (ending()) return;
  const Result<void> done = parse_json(message).and_then([&](const json::value& document) {
    return read_fields(document, "",
                       [&](auto key, const auto& value, const auto&) { return obey(key, value); });
  });
  if (!done) presence_->report(self_, done.error());
}

Result<void> PresenceSocket::obey(std::string_view key, const json::value& value) {
  const SiteHead head = presence_->site().state()->head;
  if (key == "token") {
    Result<PresenceGrant> grant = read_text(value, key).and_then([&](std::string_view token) {
      return read_presence_token(std::string(token), head, services_.keyring, services_.stores.now());
    });
    if (!grant) return refuse(grant.error());
    if (grant->person_id != grant_.person_id)
      return refuse("forbidden", "that token is for another person, who needs a socket of their own");
    grant_ = *std::move(grant);
    apply_grant();
    return {};
  }
  if (key != "join" && key != "leave") return unknown_field(key, "join, leave and token");
  return read_id(value, key).map([&](const std::string& zone_id) {
    if (key == "leave") return presence_->leave(self_, zone_id);
    if (!grant_.allows(zone_id, head.rulebook->settings()))
      return presence_->report(self_, not_allowed(grant_, zone_id), zone_id);
    presence_->join(self_, zone_id, most_zones(grant_));
  });
}

}  // namespace headcount
