#include "api/roster_upload.hpp"

#include "formats/files/roster_file.hpp"
#include "formats/roster_json.hpp"

namespace headcount {

std::vector<ListedMember> members_sent(const Call& call, const TimeZone& zone) {
  if (call.media_type() == "application/json") return need(read_members(call.body(), zone));
  RosterFileOptions options{.date_order = std::string(call.text("date_order").value_or(""))};
  if (call.text("encoding")) options.encoding = *call.text("encoding");
  options.map = call.texts("map");
  std::vector<ListedMember> members = need(read_roster_file(call.request.body, options, zone));
  // An export that failed half way must not empty the roster.
  if (members.empty()) throw Refusal("bad_roster", "the file lists nobody");
  return members;
}

}  // namespace headcount
