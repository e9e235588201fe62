// The input is a profile's TOML or the name of a built-in one, a payload and a topic, with form feeds
// between.

#include "checks.hpp"
#include "formats/event_json.hpp"
#include "formats/profiles/catalogue.hpp"
#include "formats/profiles/multipart.hpp"
#include "targets.hpp"

namespace headcount::fuzz {
namespace {

void check_multipart(std::string_view payload) {
  constexpr std::size_t kMostParts = 5;
  if (!profiles::is_multipart(payload)) return;
  const profiles::Multipart multipart = profiles::split_multipart(payload, kMostParts);
  require(multipart.parts.size() <= kMostParts, "a multipart body keeps to its limit");
  for (const std::string_view part : multipart.parts)
    require(!part.empty() && payload.find(part) != std::string_view::npos, "a part is a piece of its body");
}

void check_payload(const profiles::Profile& profile, std::string_view payload, std::string_view topic) {
  constexpr std::size_t kMost = 50;
  const auto contents =
      profile.read(payload, {std::string(topic), {{"SN", "Z1"}, {"table", "ATTLOG"}}}, kMost);
  if (!accepted(contents)) return;
  require(contents->entries.size() + contents->alive.size() <= kMost, "a payload keeps to its limit");
  if (contents->unknown) {
    require(!contents->unknown->payload.empty() && !contents->unknown->problem.message.empty(),
            "what a profile does not know is kept, with a reason");
  }
  for (const profiles::Contents::Entry& entry : contents->entries) {
    if (!accepted(entry.event)) continue;
    Result<EventFields> fields = read_event_fields(*entry.event, TimeZone{});
    if (!accepted(fields)) {
      require(fields.error().code != "unknown_field", "a profile gives only fields of an event");
      continue;
    }
    if (fields->zone_id.empty()) fields->zone_id = "main";
    if (const Result<Event> event = event_of(*std::move(fields), site()); accepted(event))
      check_event(*event);
  }
}

}  // namespace

void try_profiles(std::string_view input) {
  static profiles::Catalogue catalogue;
  const std::string first(take_part(input));
  const std::string_view payload = take_part(input);
  check_multipart(payload);
  if (const auto built_in = catalogue.find(first); accepted(built_in)) {
    check_payload(**built_in, payload, input);
  } else if (const auto own = profiles::Profile::of(first); accepted(own)) {
    check_payload(*own, payload, input);
  }
}

}  // namespace headcount::fuzz
