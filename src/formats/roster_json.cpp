#include "formats/roster_json.hpp"

#include <fmt/format.h>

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
    if (key == "removed") return store(card.removed, read_flag(value, path));
    return unknown_field(path, "card_id, from and until");
  });
  if (!read) return read;
  if (card.card_id.empty()) return refuse("missing_field", where + " needs a card_id");
  if (card.held.empty()) return refuse("bad_value", where + ".until must lie after from");
  card.removed &= card.held.to != kNever;
  return {};
}

Result<void> read_memberships(std::vector<Membership>& memberships, const json::value& list,
                              const TimeZone& zone, const std::string& where) {
  auto read = read_items(list, where, [&](const json::value& object) -> Result<void> {
    Membership& one = memberships.emplace_back();
    auto fields =
        read_fields(object, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
          if (key == "group") return store(one.group, read_id(value, path));
          if (key == "from") return store(one.held.from, read_time(value, zone, path));
          if (key == "until") return store(one.held.to, read_time(value, zone, path));
          return unknown_field(path, "group, from and until");
        });
    if (!fields) return fields;
    if (one.group.empty()) return refuse("missing_field", "each of " + where + " needs a group");
    if (one.held.empty()) return refuse("bad_value", where + ".until must lie after from");
    return {};
  });
  tidy_memberships(memberships);
  return read;
}

json::object dated(std::string_view key, const std::string& id, Window held, const TimeZone& zone) {
  json::object out;
  out[key] = id;
  if (held.from != kMinTime) out["from"] = format_time(held.from, zone);
  if (held.to != kNever) out["until"] = format_time(held.to, zone);
  return out;
}

RosterColumns columns_in(const json::object& person) {
  RosterColumns columns{person.contains("name"), person.contains("groups"), person.contains("cards")};
  columns.memberships = person.contains("memberships") && !person.at("memberships").is_null();
  if (const json::array* cards = columns.cards ? person.at("cards").if_array() : nullptr) {
    for (const json::value& card : *cards) {
      columns.from |= card.is_object() && card.get_object().contains("from");
      columns.until |= card.is_object() && card.get_object().contains("until");
    }
  }
  return columns;
}

}  // namespace

json::object to_json(const Member& member, const TimeZone& zone, Instant now) {
  json::object out;
  out["person_id"] = member.person_id;
  out["name"] = text_or_null(member.name);
  const std::vector<std::string> groups = member.groups_at(now);
  out["groups"] = json::array(groups.begin(), groups.end());
  json::array& memberships = out["memberships"].emplace_array();
  for (const auto& [group, held] : member.memberships)
    memberships.emplace_back(dated("group", group, held, zone));
  json::array& cards = out["cards"].emplace_array();
  for (const Card& card : member.cards) {
    json::object& fields = cards.emplace_back(dated("card_id", card.card_id, card.held, zone)).get_object();
    if (card.removed) fields["removed"] = true;
  }
  return out;
}

Result<ListedMember> read_member(const json::value& value, const TimeZone& zone, const std::string& path) {
  ListedMember member;
  auto read = read_fields(value, path, [&](auto key, const auto& field, const auto& where) -> Result<void> {
    if (key == "person_id") return store(member.person_id, read_id(field, where));
    if (key == "name") return store(member.name, read_name(field, where));
    if (key == "groups") {
      return read_items(field, where, [&](const auto& group) {
        return store(member.groups.emplace_back(), read_id(group, where));
      });
    }
    if (key == "memberships") return read_memberships(member.memberships, field, zone, where);
    if (key != "cards") return unknown_field(where, "person_id, name, groups, memberships and cards");
    return read_items(field, where, [&](const auto& card) {
      return read_card(member.cards.emplace_back(), card, zone, where);
    });
  });
  if (!read) return refuse(read.error());
  if (member.person_id.empty()) return refuse("missing_field", path + " needs a person_id");
  std::ranges::sort(member.groups);
  member.groups.erase(std::unique(member.groups.begin(), member.groups.end()), member.groups.end());
  member.columns = columns_in(value.get_object());
  return member;
}

Result<std::vector<ListedMember>> read_members(const json::value& document, const TimeZone& zone) {
  const json::object* object = document.if_object();
  const json::value* list = object && object->size() == 1 ? object->if_contains("people") : &document;
  if (!list || !list->is_array()) return refuse("bad_value", R"(a roster must be {"people": [...]})");
  std::vector<ListedMember> members;
  const auto add = [&](const json::value& item) {
    const std::string path = fmt::format("people[{}]", members.size());
    return store(members.emplace_back(), read_member(item, zone, path));
  };
  return read_items(*list, "people", add).map([&] { return std::move(members); });
}

Result<MemberEdit> read_member_edit(const json::value& value, const TimeZone& zone) {
  MemberEdit edit;
  const auto read = [&](std::string_view key, const json::value& field,
                        const std::string& where) -> Result<void> {
    if (key == "name") return store(edit.name, read_name(field, where));
    if (key == "add_groups" || key == "remove_groups") {
      auto& groups = key == "add_groups" ? edit.add_groups : edit.remove_groups;
      return read_items(field, where, [&](const auto& group) {
        return store(groups.emplace_back(), read_id(group, where));
      });
    }
    if (key == "memberships") return read_memberships(edit.memberships.emplace(), field, zone, where);
    if (key != "add_cards" && key != "remove_cards")
      return unknown_field(where, "name, add_groups, remove_groups, memberships, add_cards and remove_cards");
    auto& cards = key == "add_cards" ? edit.add_cards : edit.remove_cards;
    return read_items(field, where,
                      [&](const auto& card) { return read_card(cards.emplace_back(), card, zone, where); });
  };
  if (const Result<void> done = read_fields(value, "", read); !done) return refuse(done.error());
  // A null is no field to read_fields, and here takes the name away.
  if (!edit.name && value.get_object().contains("name")) edit.name = "";
  return edit;
}

}  // namespace headcount
