#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"

namespace headcount {

namespace profiles {
class Catalogue;
}

inline constexpr std::string_view kZktecoProfile = "zkteco";

struct ListedDevice {
  std::string profile;
  std::string serial;  ///< Only for a ZKTeco reader. Empty for any reader at the address.
  std::string address;
  std::string site_id;
};

/// The devices that cannot send a key, and so are known by the address that they send from. Each may send the
/// payloads of one profile to one site, and do nothing else. It is not changed once the server runs.
class ListedDevices {
 public:
  /// Adds PROFILE@ADDRESS or PROFILE@ADDRESS/SITE. Refuses a profile that `catalogue` does not have.
  Result<void> add(std::string_view text, const profiles::Catalogue& catalogue);
  /// Adds a ZKTeco reader, as SERIAL@ADDRESS or SERIAL@ADDRESS/SITE.
  Result<void> add_reader(std::string_view text);

  bool has_profile(std::string_view profile) const;
  /// Whether the address may send any payload of the profile to the site.
  bool admits(std::string_view address, std::string_view profile, std::string_view site_id) const;
  /// Returns null if no ZKTeco reader with this serial may send from the address.
  const ListedDevice* find_reader(std::string_view address, std::string_view serial) const;

 private:
  std::vector<ListedDevice> devices_;
};

}  // namespace headcount
