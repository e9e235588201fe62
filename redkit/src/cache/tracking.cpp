#include "cache/tracking.hpp"

#include <utility>

#include "client/core.hpp"

namespace redkit {

std::shared_ptr<void> track(const Client& client, const std::string& stem,
                            const std::shared_ptr<LocalTier>& tier) {
  const std::string prefix = client.prefix() + stem;
  const auto setup = [prefix](std::int64_t id) {
    return std::vector{Command("CLIENT", "TRACKING", "ON", "REDIRECT", id, "BCAST", "PREFIX", prefix),
                       Command("SUBSCRIBE", "__redis__:invalidate")};
  };
  const auto pushed = [tier, prefix](const Address&, const Reply& push) {
    // No list of keys means a flush.
    if (push.kind() != Reply::Kind::array || push[2].kind() != Reply::Kind::array) return tier->doubt_all();
    for (const Reply& key : push[2].array()) {
      if (key.kind() == Reply::Kind::string && key.string().starts_with(prefix))
        tier->doubt(std::string_view(key.string()).substr(prefix.size()));
    }
  };
  const auto refused = [core = &Core::of(client), stem, said = false](const Address&,
                                                                      std::string_view cause) mutable {
    if (!std::exchange(said, true))
      core->warn(std::string(stem).append(" keeps no local values: ").append(cause));
  };
  return Core::watch(client, {setup, pushed, [tier](bool whole) { tier->set_listening(whole); }, refused});
}

}  // namespace redkit
