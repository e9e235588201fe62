#include "api/access/listed_devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/ids.hpp"
#include "formats/profiles/catalogue.hpp"
#include "http/addresses.hpp"
#include "sites/site.hpp"

namespace headcount {
namespace {

/// Parses NAME@ADDRESS[/SITE], and puts NAME into the member `name`.
Result<ListedDevice> parse(std::string_view text, std::string ListedDevice::* name, std::string_view flag,
                           std::string_view placeholder) {
  const std::size_t at = std::min(text.find('@'), text.size());
  const std::size_t slash = std::min(text.find('/', at), text.size());
  ListedDevice device{.address =
                          http::canonical_address(text.substr(0, slash).substr(std::min(at + 1, slash)))};
  if (store(device.*name, required_id(text.substr(0, at), "")) && !device.address.empty() &&
      store(device.site_id, required_id(slash < text.size() ? text.substr(slash + 1) : kDefaultSite, ""))) {
    return device;
  }
  return refuse("bad_value", fmt::format("{0} {1} is not {2}@ADDRESS or {2}@ADDRESS/SITE, with an IP address",
                                         flag, in_quotes(text), placeholder));
}

}  // namespace

Result<void> ListedDevices::add(std::string_view text, const profiles::Catalogue& catalogue) {
  Result<ListedDevice> device = parse(text, &ListedDevice::profile, "--device", "PROFILE");
  if (!device) return refuse(device.error());
  if (const Result<std::string> found = catalogue.text_of(device->profile); !found)
    return refuse("bad_value", "--device: " + found.error().message);
  devices_.push_back(*std::move(device));
  return {};
}

Result<void> ListedDevices::add_reader(std::string_view text) {
  return parse(text, &ListedDevice::serial, "--zkteco", "SERIAL").map([&](ListedDevice reader) {
    reader.profile = kZktecoProfile;
    devices_.push_back(std::move(reader));
  });
}

bool ListedDevices::has_profile(std::string_view profile) const {
  return std::ranges::any_of(devices_, [&](const ListedDevice& device) { return device.profile == profile; });
}

bool ListedDevices::admits(std::string_view address, std::string_view profile,
                           std::string_view site_id) const {
  return std::ranges::any_of(devices_, [&](const ListedDevice& device) {
    return device.address == address && device.profile == profile && device.site_id == site_id &&
           device.serial.empty();
  });
}

const ListedDevice* ListedDevices::find_reader(std::string_view address, std::string_view serial) const {
  const ListedDevice* any_serial = nullptr;
  for (const ListedDevice& device : devices_) {
    if (serial.empty() || device.address != address || device.profile != kZktecoProfile) continue;
    if (device.serial == serial) return &device;
    if (device.serial.empty() && !any_serial) any_serial = &device;
  }
  return any_serial;
}

}  // namespace headcount
