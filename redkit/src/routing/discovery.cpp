#include "routing/discovery.hpp"

#include <algorithm>

#include "base/clock.hpp"

namespace redkit {
namespace {

constexpr Duration kBetweenInquiries{20};
constexpr Duration kBetweenFailedRounds{100};
constexpr std::chrono::seconds kImporterMemory{30};
constexpr int kHeartbeatsForCluster = 5;

std::vector<Address> informants_of(const Config& config, const Topology& topology) {
  std::vector<Address> informants = config.seeds;
  if (!topology.is_cluster()) return informants;
  for (const Address& primary : topology.primaries()) {
    if (std::ranges::count(informants, primary) == 0) informants.push_back(primary);
  }
  return informants;
}

Fault fault_at(const Address& address, std::string_view cause, bool lasting = false) {
  return {Reply(Reply::Kind::unavailable, address.text().append(": ").append(cause)), lasting};
}

}  // namespace

Discovery::Discovery(Loop& loop)
    : loop_(loop), config_(loop.config()), next_inquiry_(loop, [this] { inquire(); }) {}

void Discovery::refresh() {
  if (single_) return;
  if (asking_) {
    // A question that is on its way may be older than the trouble.
    ask_again_ = informant_ && informant_->is_open();
    return;
  }
  next_inquiry_.no_later_than(earliest_inquiry_);
}

void Discovery::suspect(const Address& server) {
  if (topology_.is_cluster() && informant_ && informant_->address() == server)
    turn_to_next(fault_at(server, "it does not answer"));
  refresh();
}

void Discovery::closed(const Address& server, const Fault& fault) {
  const bool named = config_.uses_sentinel() && topology_.primaries() == std::vector{server};
  if (named && !fault.was_open && informant_ && !asking_ && config_.seeds.size() > 1) {
    turn_to_next({fault.reply});
    next_inquiry_.set(earliest_inquiry_);
  }
}

void Discovery::disconnected(const Address& server) {
  if (std::ranges::count(topology_.primaries(), server) == 0) return;
  if (config_.uses_sentinel()) current_ = false;
  suspect(server);
  tell(News::doubted);
}

Address Discovery::locate(Address announced, const Address& teller) const {
  if (announced.host.empty() || announced.host == "?") announced.host = teller.host;
  try {
    return config_.remap ? config_.remap(announced) : announced;
  } catch (...) {
    return announced;
  }
}

void Discovery::moved(std::uint16_t slot, const Address& owner) {
  if (topology_.assign(slot, owner)) tell(News::changed);
  refresh();
}

void Discovery::importing(const Address& server) {
  if (topology_.add_primary(server)) {
    importers_[server] = after(kImporterMemory);
    tell(News::changed);
  } else if (importers_.contains(server)) {
    importers_[server] = after(kImporterMemory);
  }
}

void Discovery::inquire() {
  if (asking_) return;
  asking_ = true;
  ask_again_ = false;
  if (informant_) {
    const Command question = config_.uses_sentinel()
                                 ? Command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", config_.primary_name)
                                 : Command("CLUSTER", "SLOTS");
    return informant_->ask(question, [this](const Reply& reply) { take_answer(reply); });
  }
  const std::vector<Address> informants = informants_of(config_, topology_);
  informant_.emplace(loop_, informants[turn_ % informants.size()],
                     config_.uses_sentinel() ? Connection::Peer::sentinel : Connection::Peer::server,
                     Conversation::Events{.opened = [this](const Connection::Hello& hello) { opened(hello); },
                                          .closed = [this](const Fault& fault) { turn_to_next(fault); }});
}

void Discovery::opened(const Connection::Hello& hello) {
  const Address address = informant_->address();
  if (hello.mode == "standalone") {
    if (config_.seeds.size() > 1 || topology_.is_cluster())
      return turn_to_next(
          fault_at(address, "it is no node of a Cluster, as each of several hosts must be", true));
    single_ = true;
    informant_.reset();
    return adopt(Topology(address));
  }
  if (config_.uses_sentinel()) watch_sentinel();
  asking_ = false;
  inquire();
}

/// Without this, an idle client would write to a deposed primary that has come back, until the next
/// inquiry. A Sentinel that allows no subscription leaves only those.
void Discovery::watch_sentinel() {
  const auto look = [this](const Reply&) { refresh(); };
  const auto subscribe = [this, look](const Connection::Hello&) {
    announcements_->ask(Command("SUBSCRIBE", "+failover-state-reconf-slaves"));
    announcements_->ask(Command("SUBSCRIBE", "+switch-master"), look);
  };
  announcements_.emplace(
      loop_, informant_->address(), Connection::Peer::sentinel,
      Conversation::Events{subscribe, look, [this](const Fault&) { announcements_.reset(); }});
}

void Discovery::take_answer(const Reply& reply) {
  const Address informant = informant_->address();
  const auto locate_it = [&](Address announced) { return locate(std::move(announced), informant); };
  if (reply.failure().starts_with("NOPERM")) return turn_to_next({reply, true});
  if (reply.is_nil())
    return turn_to_next(fault_at(informant, "it knows no primary " + config_.primary_name, true));
  Topology topology;
  try {
    topology = config_.uses_sentinel()
                   ? Topology(locate_it({reply[0].string(), static_cast<std::uint16_t>(reply[1].integer())}))
                   : Topology(reply, locate_it);
  } catch (const Error& error) {
    return turn_to_next(fault_at(informant, error.what()));
  }
  if (topology.primaries().empty()) return turn_to_next(fault_at(informant, "no slot has a server"));
  if (config_.uses_sentinel() && !announcements_) watch_sentinel();
  std::erase_if(importers_, [](const auto& importer) { return importer.second < now(); });
  for (const auto& [importer, until] : importers_) topology.add_primary(importer);
  adopt(std::move(topology));
}

void Discovery::adopt(Topology topology) {
  const bool same = topology_.same_as(topology);
  topology_ = std::move(topology);
  current_ = true;
  fault_ = {};
  asking_ = false;
  failures_ = 0;
  all_lasting_ = true;
  earliest_inquiry_ = after(kBetweenInquiries);
  const Duration interval = config_.heartbeat * (topology_.is_cluster() ? kHeartbeatsForCluster : 1);
  if (!single_) next_inquiry_.set(ask_again_ ? earliest_inquiry_ : after(interval));
  tell(same ? News::confirmed : News::changed);
}

void Discovery::turn_to_next(const Fault& fault) {
  all_lasting_ &= fault.lasting;
  fault_ = {fault.reply, all_lasting_};
  informant_.reset();
  announcements_.reset();
  asking_ = false;
  ++turn_;
  if (++failures_ < informants_of(config_, topology_).size()) return next_inquiry_.set(now());
  failures_ = 0;
  all_lasting_ = true;
  earliest_inquiry_ = after(kBetweenFailedRounds);
  if (current_) next_inquiry_.set(after(config_.heartbeat));
  tell(News::failed);
}

void Discovery::tell(News news) {
  for (const auto& observer : observers_) observer(news);
}

}  // namespace redkit
