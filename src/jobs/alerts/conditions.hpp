#pragma once

// The alerts that stay open for as long as a condition holds. Each function compares one site with the `open`
// alerts of all sites, raises and resolves what differs, and may throw StoreError.

#include <map>
#include <span>

#include "sites/site.hpp"

namespace headcount::alerts {

void review_capacities(const Stores& stores, const Site& site, std::span<const Alert> open);
/// No device could be heard before `listening_since`, so its silence counts from then at the earliest.
void review_devices(const Stores& stores, const Site& site, std::span<const Alert> open,
                    Instant listening_since);
/// The counters that estimates have found silent or unbalanced.
void review_counters(const Stores& stores, const Site& site, std::span<const Alert> open);
/// `held` are the devices whose events wait among the rejected because their clocks fell back.
void review_device_clocks(const Stores& stores, const Site& site, std::span<const Alert> open,
                          const std::set<std::string>& held);
/// `by_code` counts the last minute's rejections.
void review_rejections(const Stores& stores, const Site& site, std::span<const Alert> open,
                       std::map<std::string, std::int64_t> by_code);

}  // namespace headcount::alerts
