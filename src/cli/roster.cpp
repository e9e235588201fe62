#include "cli/roster.hpp"

#include <fmt/core.h>

#include "cli/client.hpp"
#include "cli/exit_status.hpp"
#include "files/tables.hpp"
#include "formats/roster_json.hpp"

namespace headcount {

int run_roster(const RosterOptions& options) {
  SiteClient client(options.server);
  const Result<SiteSettings> settings = client.settings();
  if (!settings) return fail(settings.error().message);
  const TimeZone zone = Calendar(*settings).zone();
  const Result<std::vector<Member>> members =
      files::load_file(options.path).and_then([&](const std::string& bytes) {
        return read_roster_file(bytes, options.reading, zone);
      });
  if (!members) return fail(fmt::format("{}: {}", options.path, members.error().message));
  // An export that failed half way must not empty the roster.
  if (members->empty()) return fail(fmt::format("{}: it lists nobody", options.path));

  json::object document;
  json::array& people = document["people"].emplace_array();
  std::size_t cards = 0;
  for (const Member& member : *members) {
    people.emplace_back(to_json(member, zone));
    cards += member.cards.size();
  }
  const Result<std::int64_t> size =
      client.call(options.replace ? "PUT" : "POST", "/roster", "application/json", to_text(document))
          .and_then([](const json::object& reply) { return number_in(reply, "people"); });
  if (!size) return fail(size.error().message);
  return answer(fmt::format("People sent: {}. Cards sent: {}. People on the roster now: {}.\n",
                            members->size(), cards, *size),
                kDone);
}

}  // namespace headcount
