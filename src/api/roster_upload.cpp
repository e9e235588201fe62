#include "api/roster_upload.hpp"

#include "formats/files/roster_file.hpp"
#include "formats/roster_json.hpp"

namespace headcount {

ListOptions list_options(const Call& call, bool replace) {
  ListOptions options{.date_order = std::string(call.text("date_order").value_or("")),
                      .map = call.texts("map"),
                      .group = call.id("group"),
                      .replace = replace};
  if (call.text("encoding")) options.encoding = *call.text("encoding");
  return options;
}

Refusal refusal_of_file(Problem problem, const files::MissingColumns& missing) {
  json::object more;
  if (problem.code == "no_header") {
    more["missing"] = json::array(missing.fields.begin(), missing.fields.end());
    more["columns"] = json::array(missing.headings.begin(), missing.headings.end());
  }
  return Refusal(std::move(problem), std::move(more));
}

std::vector<ListedMember> members_sent(const Call& call, const TimeZone& zone) {
  const ListOptions options = list_options(call, call.request.method == "PUT");
  if (call.media_type() == "application/json") {
    std::vector<ListedMember> members = need(read_members(call.body(), zone));
    give_group(members, options.group);
    return members;
  }
  const SharedRulebook rulebook = call.site()->state()->head.rulebook;
  files::MissingColumns missing;
  std::vector<ListedMember> members =
      need_columns(read_roster_file(call.request.body, options, zone, rulebook->roster(), &missing), missing);
  // An export that failed half way must not empty the roster.
  if (members.empty()) throw Refusal("bad_roster", "the file lists nobody");
  return members;
}

}  // namespace headcount
