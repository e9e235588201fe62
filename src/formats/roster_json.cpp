#include "formats/roster_json.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/times.hpp"

namespace headcount {
namespace {

Result<void> read_card(Card& card, const json::value& object, const TimeZone& zone,
                       const std::string& where) {
  if (!object.is_object()) return store(card.card_id, read_id(object, where));
  auto read = read_fields(object, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "card_id") return store(card.card_id, read_id(value, path));
    if (key == "from") return store(card.held.from, read_time(value, zone, path));
    if (key == "until") return store(card.held.to, read_time(value, zone, path));
    return unknown_field(path, "card_id, from and until");
  });
  if (!read) return read;
  if (card.card_id.empty()) return refuse("missing_field", where + " needs a card_id");
  if (card.held.empty()) return refuse("bad_value", where + ".until must lie after from");
  return {};
}

}  // namespace

json::object to_json(const Member& member, const TimeZone& zone) {
  json::array cards;
  for (const Card& card : member.cards) {
    json::object out{{"card_id", card.card_id}};
    if (card.held.from != kDawn) out["from"] = format_time(card.held.from, zone);
    if (card.held.to != kNever) out["until"] = format_time(card.held.to, zone);
    cards.emplace_back(std::move(out));
  }
  json::object out;
  out["person_id"] = member.person_id;
  out["name"] = text_or_null(member.name);
  out["groups"] = json::array(member.groups.begin(), member.groups.end());
  out["cards"] = std::move(cards);
  return out;
}

Result<Member> read_member(const json::value& value, const TimeZone& zone, const std::string& path) {
  Member member;
  auto read = read_fields(value, path, [&](auto key, const auto& field, const auto& where) -> Result<void> {
    if (key == "person_id") return store(member.person_id, read_id(field, where));
    if (key == "name") return store(member.name, read_name(field, where));
    if (key == "groups") {
      return read_items(field, where, [&](const auto& group) {
        return store(member.groups.emplace_back(), read_id(group, where));
      });
    }
    if (key != "cards") return unknown_field(where, "person_id, name, groups and cards");
    return read_items(field, where, [&](const auto& card) {
      return read_card(member.cards.emplace_back(), card, zone, where);
    });
  });
  if (!read) return refuse(read.error());
  if (member.person_id.empty()) return refuse("missing_field", path + " needs a person_id");
  std::ranges::sort(member.groups);
  member.groups.erase(std::unique(member.groups.begin(), member.groups.end()), member.groups.end());
  return member;
}

Result<std::vector<Member>> read_members(const json::value& document, const TimeZone& zone) {
  const json::object* object = document.if_object();
  const json::value* list = object && object->size() == 1 ? object->if_contains("people") : &document;
  if (!list || !list->is_array()) return refuse("bad_value", R"(a roster must be {"people": [...]})");
  std::vector<Member> members;
  const auto add = [&](const json::value& item) {
    const std::string path = fmt::format("people[{}]", members.size());
    return store(members.emplace_back(), read_member(item, zone, path));
  };
  return read_items(*list, "people", add).map([&] { return std::move(members); });
}

}  // namespace headcount
