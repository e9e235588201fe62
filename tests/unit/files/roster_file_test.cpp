#include "formats/files/roster_file.hpp"

#include <gmock/gmock.h>

#include "formats/times.hpp"

namespace headcount {
namespace {

using testing::HasSubstr;

/// "id/name/groups/cards;" for each member, or the message of the refusal.
std::string read(std::string_view bytes, const ListOptions& options = {}) {
  const Result<std::vector<ListedMember>> members =
      read_roster_file(bytes, options, *TimeZone::named("Asia/Shanghai"));
  if (!members) return members.error().message;
  std::string text;
  for (const ListedMember& member : *members) {
    text += member.person_id + '/' + member.name + '/';
    for (const std::string& group : member.groups) text += '<' + group + '>';
    text += '/';
    for (const Card& card : member.cards) {
      text += '<' + card.card_id;
      if (card.held.from != kMinTime) text += " from " + format_time(card.held.from, TimeZone{});
      if (card.held.to != kNever) text += " until " + format_time(card.held.to, TimeZone{});
      text += '>';
    }
    text += ';';
  }
  return text;
}

TEST(RosterFile, OrdinaryFilesGiveTheSameMembers) {
  const std::vector<std::pair<std::string, ListOptions>> files{
      {"person_id,name,groups,card_id\n01,Li Na,3b;choir,7;8\n02,,,\n", {}},
      {"Class list\n\nStudent ID;First name;Last name;Class;Team;Card 1;Card 2\n02\n01;Li;Na;3b;choir;8;7\n",
       {}},
      {"学号,姓名,班级,卡号\n01,Li Na,3b、choir,7\n02,,,\n01,,3b,8\n01,Li Na,,7\n", {}},
      {R"({"people":[{"person_id":"01","name":"Li Na","groups":["3b","choir"],"cards":[{"card_id":"7"},8]},{"person_id":"02"}]})",
       {}},
      {"01,Li Na,3b|choir,7,8\n02,,,,\n",
       {.map = {"person_id=1", "name=2", "groups=3", "card_id=4", "card_id=5"}}},
      {"Nr,Wer,Wo,Chip\n01,Li Na,3b|choir,7|8\n02,,,\n",
       {.map = {"person_id=1", "name=2", "groups=3", "card_id=4"}}},
  };
  for (const auto& [file, options] : files)
    EXPECT_EQ(read(file, options), "01/Li Na/<3b><choir>/<7><8>;02///;") << file;
}

TEST(RosterFile, ACardPassesOnAtMidnightOfTheSitesClock) {
  EXPECT_EQ(read("ID,Card No,Valid from,Valid until\na,7,,14/03/2026\nb,7,14/03/2026,31/12/9999\n"),
            "a///<7 until 2026-03-13T16:00:00Z>;b///<7 from 2026-03-13T16:00:00Z>;");
  EXPECT_EQ(read("ID,Card,From\na,7,03/04/2026\n", {.date_order = "mdy"}),
            "a///<7 from 2026-03-03T16:00:00Z>;");
}

TEST(RosterFile, AnyFlawRefusesTheWholeRosterAndNamesItsPlace) {
  for (const auto& [file, message] :
       {std::pair("ID,Name\na,Ann\n,Bo\n", "line 3: person_id is empty"),
        {"ID,Name\na,Ann\na,Bo\n", "line 3: person_id \"a\" is \"Bo\" here"},
        {"ID,Name\na,Ann\nTotal: 1\n", "line 3: \"Total: 1\" is no person's id"},
        {"ID,Name\na,Li, Na\n", "line 2: the row has 3 cells"},
        {"ID,Card\na,1.23457E+11\n", "line 2: card_id \"1.23457E+11\" was rounded"},
        {"ID,Card,Until\na,7,soon\n", "line 2: until \"soon\""},
        {"ID,Card,From,Until\na,7,2026-03-14,2026-03-14\n", "line 2: until must be after"},
        {"ID,Card,From\na,7,03/04/2026\n", "--date-order"},
        {"ID,Card\na,7\nb,7\n", "held by both"},
        {"Matrikel,Name\n4711,Ann\n", "--map person_id=COLUMN"}}) {
    EXPECT_THAT(read(file), HasSubstr(message)) << file;
  }
}

}  // namespace
}  // namespace headcount
