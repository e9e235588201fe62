#include "formats/plain_events.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/events.hpp"

namespace headcount {
namespace {

const SiteSettings& with_a_door() {
  static const SiteSettings settings =
      settings_from(R"({"devices": {"d": {"zone_id": "r", "direction": "in"}}})");
  return settings;
}

Event by_way_of_a_document(const json::value& value) {
  return event_of(read_event_fields(value, {}).value(), with_a_door()).value();
}

TEST(PlainEvents, AreThoseThatADocumentGives) {
  for (
      const std::string text :
      {R"({"zone_id": "r", "person_id": "a", "direction": "out", "timestamp": "2026-03-02T08:30:00.25+01:00"})",
       R"({"zone_id": 7, "person_id": " Jose\u0301 ", "direction": "IN", "timestamp": 1772409600, "seq": null})",
       R"({"zone_id": "a\"b\\c", "in": 2, "out": 1.0, "event_id": "", "trace_id": "t"})",
       R"({"zone_id": "first", "zone_id": "last", "count": 3, "seq": 4, "seq": null})",
       R"({"device_id": "d", "card_id": "c", "session_id": "s", "expires_at": "2030-01-01"})"}) {
    const Event expected = by_way_of_a_document(parse_json(text).value());
    std::vector<Event> events;
    EXPECT_TRUE(read_plain_events(text, with_a_door(), {}, 1, events)) << text;
    EXPECT_TRUE(read_plain_events(fmt::format(" [{0}, {0}]\n", text), with_a_door(), {}, 2, events)) << text;
    EXPECT_THAT(events, testing::ElementsAre(expected, expected, expected));
  }
}

TEST(PlainEvents, LeaveAllThatIsUnusualToTheDocumentAndAddNothing) {
  const std::string good = R"({"zone_id": "r", "in": 1})";
  for (const char* shape :
       {"[{0}, {0}, {0}]", "[{0}, 1]", "[{0}, null]", "[{0}, \"x\"]", "[[{0}]]", "[{0}", "{0}{0}", "[{0},]",
        "{0} // why", R"([{0}, {{"zone_id": "r"}}])", R"([{0}, {{"typo": 1}}])",
        R"({{"zone_id": "r", "present": []}})", R"({{"zone_id": {0}, "in": 1}})", "7", ""}) {
    std::vector<Event> events(1);
    EXPECT_FALSE(read_plain_events(fmt::format(fmt::runtime(shape), good), with_a_door(), {}, 2, events))
        << shape;
    EXPECT_EQ(events.size(), 1);
  }
}

}  // namespace
}  // namespace headcount
