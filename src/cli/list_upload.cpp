#include "cli/list_upload.hpp"

#include <fmt/format.h>

#include "cli/replies.hpp"
#include "formats/files/tables.hpp"
#include "http/message.hpp"

namespace headcount {

Result<std::string> ListUpload::load() const {
  Result<std::string> bytes = files::load_file(path);
  if (!bytes || bytes->size() <= http::kMaxBodyBytes) return bytes;
  return refuse("too_large", fmt::format("it is larger than {} MiB; split it", http::kMaxBodyBytes >> 20));
}

Result<json::object> ListUpload::send(SiteClient& client, std::string route, std::string_view bytes,
                                      bool preview) const {
  route = with_query(std::move(route), {{"encoding", reading.encoding},
                                        {"date_order", reading.date_order},
                                        {"group", reading.group},
                                        {"from", from},
                                        {"preview", preview ? "true" : ""}});
  for (const std::string& pair : reading.map) route = with_query(route, {{"map", pair}});
  return client.call(reading.replace ? "PUT" : "POST", route, "application/octet-stream", bytes);
}

}  // namespace headcount
