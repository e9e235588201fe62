#pragma once

// What `roster` and `timetable` share: their flags, and sending the file.

#include <string>
#include <string_view>

#include "cli/client.hpp"
#include "cli/server_flags.hpp"
#include "formats/files/list_options.hpp"

namespace headcount {

struct ListUpload {
  std::string path;  ///< "-" is standard input.
  ListOptions reading;
  std::string from;
  ServerFlags server;
  bool dry_run = false;

  /// Returns the file's bytes. Refuses a file that is too large for a request.
  Result<std::string> load() const;
  /// Sends the bytes to a route of the site, such as "/roster".
  Result<json::object> send(SiteClient& client, std::string route, std::string_view bytes,
                            bool preview) const;
};

}  // namespace headcount
