#include "cli/erase_command.hpp"

#include <fmt/format.h>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/ids.hpp"

namespace headcount {

int run_erase(const EraseOptions& options) {
  std::vector<std::string> site_ids{options.server.site};
  if (options.all_sites) {
    const Result<json::value> listed = SiteClient(options.server).call_server("GET", "/v1/sites");
    if (!listed) return fail(listed.error().message);
    site_ids.clear();
    for (const json::value& site : rows_in(*listed, "sites")) site_ids.push_back(text_in(site, "site_id"));
  }

  json::object body;
  body["person_id"] = options.person;
  json::array rows;
  std::string left;
  TextTable table({{"Site"}, {"Events", true}, {"On the roster"}, {"Other records", true}});
  for (ServerFlags server = options.server; const std::string& site_id : site_ids) {
    server.site = site_id;
    Result<json::value> reply = SiteClient(server).call("POST", "/erase", "application/json", to_text(body));
    if (!reply) return fail(reply.error().message);
    for (const json::value& other : rows_in(*reply, "left")) {
      left += fmt::format(
          "At {}, the id {} is not erased (events: {}), since that may be someone else. If it is "
          "not, erase that id too.\n",
          in_quotes(site_id), in_quotes(text_in(other, "person_id")), text_in(other, "events"));
    }
    const bool on_roster = flag_in(*reply, "on_roster");
    if (text_in(*reply, "events") == "0" && text_in(*reply, "records") == "0" && !on_roster &&
        rows_in(*reply, "left").empty())
      continue;
    table.add({site_id, text_in(*reply, "events"), on_roster ? "yes" : "no", text_in(*reply, "records")});
    reply->as_object()["site_id"] = site_id;
    rows.push_back(*reply);
  }
  const bool found = !rows.empty();
  return answer(options.server, json::object{{"erased", std::move(rows)}},
                found ? fmt::format("Erased {}.\n{}{}", in_quotes(options.person), table.text(), left)
                      : fmt::format("Nothing was found of {}. It takes an id, not a name.\n",
                                    in_quotes(options.person)),
                found ? kDone : kNothingFound);
}

}  // namespace headcount
