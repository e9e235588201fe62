#include <fmt/core.h>

#include <array>
#include <redkit/write_behind.hpp>
#include <sstream>

#include "log/log.hpp"
#include "redis/stores.hpp"

namespace headcount::redis {
namespace {

constexpr std::array kOutcomes{&DeviceCount::accepted, &DeviceCount::duplicates, &DeviceCount::rejected};

/// A counter's name is the site's key, the outcome's place above and the device's id, with spaces between.
redkit::WriteBehindCounters::Amounts amounts_of(const DeviceCounts& counts) {
  redkit::WriteBehindCounters::Amounts amounts;
  for (const auto& [device, count] : counts) {
    for (std::size_t outcome = 0; outcome < kOutcomes.size(); ++outcome) {
      if (const std::int64_t amount = count.*kOutcomes.at(outcome))
        amounts[fmt::format("{} {} {}", device.first, outcome, device.second)] = amount;
    }
  }
  return amounts;
}

DeviceCounts counts_of(const redkit::WriteBehindCounters::Amounts& amounts) {
  DeviceCounts counts;
  for (const auto& [name, amount] : amounts) {
    std::istringstream in(name);
    SiteKey site = 0;
    std::size_t outcome = 0;
    std::string device_id;
    if (std::getline((in >> site >> outcome).ignore(), device_id, '\0') && outcome < kOutcomes.size())
      counts[{site, device_id}].*kOutcomes.at(outcome) += amount;
  }
  return counts;
}

class DeviceRelay final : public DeviceStore {
 public:
  DeviceRelay(DeviceStore& store, const redkit::Client& client, const Peers& peers)
      : store_(store), client_(client), counters_(client, "devices"), peers_(peers) {}

  void add(const DeviceCounts& counts, std::optional<std::int64_t> batch) override {
    // Counters can only add, and these are safe to repeat.
    DeviceCounts contacts;
    for (const auto& [device, count] : counts) contacts[device].contact = count.contact;
    store_.add(contacts, std::nullopt);
    try {
      counters_.add_all(amounts_of(counts));
    } catch (const redkit::OutcomeUnknown& error) {
      throw CommitUnknown(error.what());
    } catch (const redkit::Error&) {
      return store_.add(counts, batch);
    }
    try {
      if (peers_.leads())
        counters_.flush([&](const auto& due) { store_.add(counts_of(due.amounts), due.number); });
    } catch (const redkit::ServerError& error) {
      // As when a batch's number was evicted. It would hold up all later ones.
      log::warn(fmt::format("some devices' counts are dropped: {}", error.what()));
      client_.call_async(redkit::Command("UNLINK", redkit::Key("behind:{devices}:batch")),
                         [](const redkit::Reply&) {});
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
      // Redis keeps them for the next flush.
    }
  }

  DeviceCounts read(SiteKey site, const std::string& after, std::size_t limit) override {
    return store_.read(site, after, limit);
  }

 private:
  DeviceStore& store_;
  redkit::Client client_;
  redkit::WriteBehindCounters counters_;
  const Peers& peers_;
};

}  // namespace

std::unique_ptr<DeviceStore> relay_to(DeviceStore& store, const redkit::Client& client, const Peers& peers) {
  return std::make_unique<DeviceRelay>(store, client, peers);
}

}  // namespace headcount::redis
