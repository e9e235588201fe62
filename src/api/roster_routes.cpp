// Who belongs to a site, and their cards.

#include <fmt/format.h>

#include "api/roster_preview.hpp"
#include "api/roster_upload.hpp"
#include "api/routes.hpp"
#include "formats/csv.hpp"
#include "formats/ids.hpp"
#include "formats/loose_spelling.hpp"
#include "formats/roster_json.hpp"
#include "ingest/edits/amendments.hpp"

namespace headcount {
namespace {

SharedRulebook rulebook_of(const Call& call) { return call.site()->state()->head.rulebook; }

Refusal not_on_roster(const std::string& person_id) {
  return {"not_found", fmt::format("{} is not on the roster", in_quotes(person_id))};
}

const Member& member_in(const Roster& roster, const std::string& person_id) {
  if (const Member* member = roster.find(person_id)) return *member;
  throw not_on_roster(person_id);
}

using Edit = std::function<void(RosterEditor&, const Roster&)>;

RosterChange change_by(const Call& call, const SiteHead& head, const Edit& edit) {
  const std::optional<Instant> from =
      call.text("from") == "always" ? kMinTime : call.time("from", head.rulebook->timezone());
  if (from > call.services.stores.now())
    throw Refusal("bad_value",
                  "from lies in the future; for a later change, give the membership or card its dates");
  RosterEditor editor = roster_editor(call.services.stores, head, from);
  edit(editor, head.rulebook->roster());
  return change_of(std::move(editor));
}

/// `edit` is asked again if someone else changes the roster first.
http::Response amend(const Call& call, const Edit& edit) {
  const std::shared_ptr<Site> site = call.site();
  need(change_roster(
      call.services.writer, *site, [&](const SiteHead& head) { return change_by(call, head, edit); },
      call.actor()));
  const SiteHead head = site->state()->head;
  return http::json_response(
      {{"people", std::ranges::distance(head.rulebook->roster().members())}, {"version", head.position}});
}

Answer take_list(Call& call, RosterMode mode) {
  const std::vector<ListedMember> listed = members_sent(call, rulebook_of(call)->timezone());
  const Edit edit = [&](RosterEditor& editor, const Roster& roster) {
    for (const ListedMember& member : listed) need(editor.merge(member, mode));
    if (mode == RosterMode::add) return;
    absl::flat_hash_set<std::string_view> staying;
    for (const ListedMember& member : listed) staying.insert(member.person_id);
    for (const Member& member : roster.members()) {
      if (!staying.contains(member.person_id)) editor.remove(member);
    }
  };
  if (!call.flag("preview")) return amend(call, edit);
  const SiteHead head = call.site()->state()->head;
  const RosterChange change = change_by(call, head, edit);
  need(head.rulebook->roster().with(change.put, change.removed));
  return http::json_response(preview_of(listed, change, *head.rulebook, call.services.stores.now()));
}

Answer merge_roster(Call& call) { return take_list(call, RosterMode::add); }
Answer replace_roster(Call& call) { return take_list(call, RosterMode::replace); }

Answer get_roster(Call& call) {
  const SharedRulebook rulebook = rulebook_of(call);
  const std::string group = call.id("group");
  const Instant now = call.site()->head_at(call.services.stores.now()).clock;
  json::array people;
  for (const Member& member : rulebook->roster().members()) {
    if (member.is_in(group, now)) people.emplace_back(to_json(member, rulebook->timezone(), now));
  }
  if (!call.wants_csv()) return http::json_response(json::object{{"people", std::move(people)}});

  // A row for each card, which reads back as the same roster.
  CsvWriter csv({"person_id", "name", "groups", "card_id", "from", "until"});
  for (const json::value& person : people) {
    const json::array& cards = person.at("cards").as_array();
    if (cards.empty()) csv.add(person.as_object());
    for (const json::value& card : cards) {
      json::object row = person.as_object();
      row.insert(card.as_object().begin(), card.as_object().end());
      csv.add(row);
    }
  }
  return csv_response(csv.take(), "roster");
}

Answer get_member(Call& call) {
  const SharedRulebook rulebook = rulebook_of(call);
  return http::json_response(to_json(member_in(rulebook->roster(), call.arguments[1]), rulebook->timezone(),
                                     call.site()->head_at(call.services.stores.now()).clock));
}

ListedMember member_sent(const Call& call, json::value fields) {
  if (json::object* object = fields.if_object()) object->emplace("person_id", call.arguments[1]);
  ListedMember member = need(read_member(fields, rulebook_of(call)->timezone(), "person"));
  if (member.person_id != call.arguments[1])
    throw Refusal("bad_value", "person_id is not the one in the path");
  return member;
}

Answer put_member(Call& call) {
  const ListedMember member = member_sent(call, call.body());
  return amend(call, [&](RosterEditor& editor, const Roster&) { need(editor.replace(member)); });
}

/// Changes only what it names, so that a form that has been open for a while undoes nobody's work.
Answer patch_member(Call& call) {
  const MemberEdit edit = need(read_member_edit(call.body(), rulebook_of(call)->timezone()));
  return amend(call, [&](RosterEditor& editor, const Roster& roster) {
    editor.edit(member_in(roster, call.arguments[1]), edit);
  });
}

Answer delete_member(Call& call) {
  return amend(call, [&](RosterEditor& editor, const Roster& roster) {
    // Someone who has left can be removed again from an earlier time.
    const Member* record = call.text("from") ? roster.record_of(call.arguments[1]) : nullptr;
    editor.remove(record ? *record : member_in(roster, call.arguments[1]));
  });
}

Answer bind_card(Call& call) {
  json::object fields;
  fields["cards"].emplace_array().push_back(call.body());
  const Card card = member_sent(call, std::move(fields)).cards.front();
  return amend(call, [&](RosterEditor& editor, const Roster& roster) {
    editor.edit(member_in(roster, call.arguments[1]), {.add_cards = {card}});
  });
}

Answer list_lookalike_cards(Call& call) {
  const SiteHead head = call.site()->head_at(call.services.stores.now());
  const Roster& roster = head.rulebook->roster();
  // Null for a spelling that the cards of two people share.
  absl::flat_hash_map<std::string, std::pair<const Member*, const Card*>> enrolled;
  for (const Member& member : roster.members()) {
    for (const Card& card : member.cards) {
      if (card.held.to <= head.clock) continue;
      auto& holder = enrolled.try_emplace(loose_spelling(card.card_id), &member, &card).first->second;
      if (holder.first != &member) holder = {};
    }
  }
  std::map<std::string, json::object> found;
  call.services.stores.swiped_cards.visit(head.key, [&](std::string_view card_id) {
    const auto match = enrolled.find(loose_spelling(card_id));
    if (match == enrolled.end() || !match->second.first || !roster.holders_of(card_id).empty()) return;
    const auto [member, card] = match->second;
    json::object& row = found[std::string(card_id)] = person_row(member->person_id, roster);
    row["card_id"] = card_id;
    row["enrolled"] =
        to_json(Member{.cards = {*card}}, head.rulebook->timezone(), head.clock).at("cards").at(0);
  });
  json::object document;
  json::array& rows = document["cards"].emplace_array();
  for (auto& [card_id, row] : found) rows.emplace_back(std::move(row));
  return http::json_response(document);
}

}  // namespace

Routes roster_routes() {
  using enum Callers;
  using enum Route::Runs;
  const std::vector<std::string_view> list{"encoding", "date_order", "map", "group", "preview", "from"};
  return {{"GET", "/v1/sites/{site}/roster", staff, {"group", "format"}, on_worker, get_roster},
          {"POST", "/v1/sites/{site}/roster", admins, list, as_edit, merge_roster},
          {"PUT", "/v1/sites/{site}/roster", admins, list, as_edit, replace_roster},
          {"GET", "/v1/sites/{site}/roster/{person_id}", staff, {}, at_once, get_member},
          {"PUT", "/v1/sites/{site}/roster/{person_id}", admins, {"from"}, as_edit, put_member},
          {"PATCH", "/v1/sites/{site}/roster/{person_id}", admins, {"from"}, as_edit, patch_member},
          {"DELETE", "/v1/sites/{site}/roster/{person_id}", admins, {"from"}, as_edit, delete_member},
          {"POST", "/v1/sites/{site}/roster/{person_id}/cards", admins, {}, as_edit, bind_card},
          {"GET", "/v1/sites/{site}/cards/lookalikes", staff, {}, on_worker, list_lookalike_cards}};
}

}  // namespace headcount
