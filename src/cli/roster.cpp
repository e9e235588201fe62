#include "cli/roster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/files/roster_file.hpp"

namespace headcount {
namespace {

/// A membership or a card with its dates. Midnight is shown as its date alone.
std::string dated_fact(std::string fact, const json::value& held) {
  constexpr std::string_view kMidnight = " 00:00:00";
  for (const char* end : {"from", "until"}) {
    std::string time = time_in(held, end);
    if (time.ends_with(kMidnight)) time.resize(time.size() - kMidnight.size());
    if (!time.empty()) fact += fmt::format(" {} {}", end, time);
  }
  return fact;
}

/// A member's name, groups and cards, each as a phrase. A card that was removed is no longer theirs.
std::vector<std::string> facts_of(const json::value& member) {
  std::vector<std::string> facts;
  if (!text_in(member, "name").empty()) facts.push_back("name " + text_in(member, "name"));
  for (const json::value& membership : rows_in(member, "memberships"))
    facts.push_back(dated_fact("group " + text_in(membership, "group"), membership));
  for (const json::value& card : rows_in(member, "cards")) {
    if (!flag_in(card, "removed")) facts.push_back(dated_fact("card " + text_in(card, "card_id"), card));
  }
  return facts;
}

std::string only_in(const json::value& member, const json::value& other) {
  std::vector<std::string> facts = facts_of(member);
  for (const std::string& shared : facts_of(other)) std::erase(facts, shared);
  return fmt::to_string(fmt::join(facts, ", "));
}

/// So that what the wrong file has taken away is seen, and can be put back.
std::string list_losses(const json::value& preview) {
  TextTable table({{"Person"}, {"Was"}, {"Lost"}});
  bool any = false;
  for (const json::value& row : rows_in(preview, "differences")) {
    const std::string lost = only_in(row.at("before"), row.at("after"));
    if (lost.empty() && !row.at("after").is_null()) continue;
    table.add({text_in(row, "person_id"), row.at("after").is_null() ? "removed" : "changed", lost});
    any = true;
  }
  return any ? fmt::format("{}\nPeople removed: {}. ", table.text(), text_in(preview, "removed")) : "";
}

/// Someone who joins today is missing from the lessons of an imported log, which a wrong first list brings
/// about.
void tell_of_joiners(const json::value& preview) {
  const auto has_start = [](const json::value& membership) { return !text_in(membership, "from").empty(); };
  const auto joiners = std::ranges::count_if(rows_in(preview, "differences"), [&](const json::value& row) {
    const json::array& before = rows_in(row.at("before"), "memberships");
    return std::ranges::any_of(rows_in(row.at("after"), "memberships"), [&](const json::value& membership) {
      return has_start(membership) && !membership.as_object().contains("until") &&
             std::ranges::count(before, membership) == 0;
    });
  });
  if (joiners == 0) return;
  fmt::print(stderr,
             "People who join a group now, and are not in its earlier lessons: {}. If they always were in "
             "it, send the file again with --from always.\n",
             joiners);
}

int show_differences(const json::value& preview) {
  TextTable table({{"Person"}, {"Would be"}, {"Loses"}, {"Gains"}});
  const json::array& rows = rows_in(preview, "differences");
  for (const json::value& row : rows) {
    const json::value& before = row.at("before");
    const json::value& after = row.at("after");
    table.add({text_in(row, "person_id"),
               before.is_null()  ? "added"
               : after.is_null() ? "removed"
                                 : "changed",
               only_in(before, after), only_in(after, before)});
  }
  return answer(fmt::format("{}Without --dry-run, {} would be added, {} changed and {} removed.\n",
                            rows.empty() ? "" : table.text() + '\n', text_in(preview, "added"),
                            text_in(preview, "changed"), text_in(preview, "removed")),
                kDone);
}

}  // namespace

int run_roster(const ListUpload& options) {
  SiteClient client(options.server);
  const Result<SiteSettings> settings = client.settings();
  if (!settings) return fail(settings.error().message);
  const Result<std::string> bytes = options.load();
  // The server reads the file itself, as only the file says which columns it has. This finds a mistake
  // sooner.
  const Result<std::vector<ListedMember>> members = bytes.and_then([&](const std::string& content) {
    return read_roster_file(content, options.reading, Calendar(*settings).zone());
  });
  if (!members) return fail(fmt::format("{}: {}", options.path, members.error().message));
  if (members->empty()) return fail(fmt::format("{}: it lists nobody", options.path));

  const auto send = [&](bool preview) { return options.send(client, "/roster", *bytes, preview); };
  const Result<json::value> preview = send(true);
  if (!preview) return fail(preview.error().message);
  if (options.dry_run) return show_differences(*preview);
  const std::string lost = options.reading.replace ? list_losses(*preview) : "";
  const Result<std::int64_t> size =
      send(false).and_then([](const json::object& sums) { return number_in(sums, "people"); });
  if (!size) return fail(size.error().message);
  const auto has_dates = [](const Member& member) { return !member.memberships.empty(); };
  if (options.from.empty() && std::ranges::none_of(*members, has_dates)) tell_of_joiners(*preview);
  std::size_t cards = 0;
  for (const Member& member : *members) cards += member.cards.size();
  return answer(fmt::format("{}People sent: {}. Cards sent: {}. People on the roster now: {}.\n", lost,
                            members->size(), cards, *size),
                kDone);
}

}  // namespace headcount
