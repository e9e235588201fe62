#include "formats/files/roster_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/files/header.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/time_cells.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/roster_json.hpp"

namespace headcount {
namespace {

using namespace files;

struct Members {
  std::map<std::string, ListedMember> by_id;
  /// How many more groups and cards may be listed. In a workbook, one long list may stand in every row.
  std::size_t room;
};

Result<void> settle_roster_columns(Section& section) {
  if (section.columns.has(Field::name)) section.columns.drop({Field::first_name, Field::last_name});
  if (section.columns.has(Field::person_id)) return {};
  return refuse("no_header", "no column gives each person's id; add --map person_id=COLUMN");
}

/// Card numbers, or the list that the roster's JSON has, whose cards bring their own dates.
Result<std::vector<Card>> cards_of(std::string_view cell, Window held, const Member& holder,
                                   const TimeZone& zone) {
  if (cell.starts_with('[')) {
    return parse_json(cell)
        .and_then([&](const json::value& cards) {
          return read_member(json::object{{"person_id", holder.person_id}, {"cards", cards}}, zone, "");
        })
        .map([&](ListedMember member) {
          for (Card& card : member.cards) card.held = card.held == Window{} ? held : card.held;
          return std::move(member.cards);
        });
  }
  return items_of(cell, "card_id").map([&](const std::vector<std::string>& ids) {
    std::vector<Card> cards;
    cards.reserve(ids.size());
    for (const std::string& id : ids) cards.push_back({id, held});
    return cards;
  });
}

/// The sum under a list, or a rule drawn with dashes.
bool is_footer(std::string_view id) {
  const std::string key = key_of(id.substr(0, id.find_first_of(": ")));
  return key_of(id).empty() || key == "total" || key.starts_with("合计") || key.starts_with("总计");
}

class RosterRows {
 public:
  RosterRows(const Section& section, std::optional<DateOrder> order, const TimeZone& zone, Members& members)
      : columns_(section.columns), times_(section, order, zone), zone_(zone), members_(members) {}

  Result<void> add(const Values& values) {
    const Result<std::string> id = id_of_cell(values[Field::person_id], "person_id");
    if (!id) return refuse(id.error());
    if (id->empty()) return refuse("missing_field", "person_id is empty");
    if (is_footer(*id))
      return refuse("bad_value", fmt::format("{} is no person's id; delete the row", in_quotes(*id)));
    ListedMember& member = members_.by_id[*id];
    member.person_id = *id;
    note_columns(member.columns);
    return add_name(values, member).and_then([&] { return add_groups(values, member); }).and_then([&] {
      return add_cards(values, member);
    });
  }

 private:
  /// A person may stand on several sheets, with other columns on each.
  void note_columns(RosterColumns& has) const {
    has.name |=
        columns_.has(Field::name) || columns_.has(Field::first_name) || columns_.has(Field::last_name);
    has.groups |= columns_.has(Field::groups);
    has.cards |= columns_.has(Field::card_id);
    has.from |= columns_.has(Field::from);
    has.until |= columns_.has(Field::until);
  }

  static Result<void> add_name(const Values& values, Member& member) {
    const std::string parts = fmt::format("{} {}", values[Field::first_name], values[Field::last_name]);
    const Result<std::string> name =
        clean_id(values[Field::name].empty() ? parts : values[Field::name], "name");
    if (!name) return refuse(name.error());
    if (member.name.empty()) member.name = *name;
    if (name->empty() || *name == member.name) return {};
    return refuse("bad_roster",
                  fmt::format("person_id {} is {} here and {} on an earlier line",
                              in_quotes(member.person_id), in_quotes(*name), in_quotes(member.name)));
  }

  template <class T>
  Result<void> append(std::vector<T>& list, const Result<std::vector<T>>& items) {
    if (!items) return refuse(items.error());
    if (items->size() > members_.room)
      return refuse("too_large", "the workbook lists too many groups and cards for its size; save it as CSV");
    members_.room -= items->size();
    list.insert(list.end(), items->begin(), items->end());
    return {};
  }

  Result<void> add_groups(const Values& values, ListedMember& member) {
    for (const std::string_view cell : split(values[Field::groups], "\n")) {
      if (auto added = append(member.groups, items_of(cell, "a group")); !added) return added;
    }
    return {};
  }

  Result<void> add_cards(const Values& values, Member& member) {
    if (values[Field::card_id].empty()) return {};
    const Result<std::optional<Instant>> from = times_.read(values, Field::from);
    const Result<std::optional<Instant>> until = times_.read(values, Field::until);
    if (!from || !until) return refuse(from ? until.error() : from.error());
    const Window held{from->value_or(kMinTime), until->value_or(kNever)};
    if (held.empty())
      return refuse("bad_value", "until must be after from; it is the first moment without the card");
    for (const std::string_view cell : split(values[Field::card_id], "\n")) {
      if (auto added = append(member.cards, cards_of(cell, held, member, zone_)); !added) return added;
    }
    return {};
  }

  const Columns& columns_;
  TimeCells times_;
  const TimeZone& zone_;
  Members& members_;
};

Result<void> read_section(const Section& section, std::optional<DateOrder> order, const TimeZone& zone,
                          Members& members) {
  const Table& table = *section.table;
  RosterRows rows(section, order, zone, members);
  Values values;
  for (std::size_t index = section.first_row; index < table.size(); ++index) {
    const Row row = table[index];
    bool title = false;
    for (std::size_t above = 0; above < section.first_row; ++above) title |= table[above].same_cells(row);
    if (title && row.size() > 0) continue;
    const Result<void> added =
        section.check_shape(row).and_then([&] { return section.columns.read(row, values); }).and_then([&] {
          return rows.add(values);
        });
    if (added) continue;
    if (added.error().code == "ambiguous") return refuse(added.error());
    const std::string sheet =
        table.sheet().empty() ? "" : fmt::format("sheet {}, ", in_quotes(table.sheet()));
    return refuse(added.error().code, fmt::format("{}line {}: {}", sheet, row.line(), added.error().message));
  }
  return {};
}

/// With the id's column given by number, the first row is data unless it has a known name for a column, or
/// no digit at all above an id that has one.
Result<Section> first_roster_section(const Table& table, const Mapping& mapping, const HeaderFinder& finder) {
  const Result<Columns> numbered = Columns::of(mapping, Row{});
  if (!numbered || !numbered->has(Field::person_id)) return finder.first_section(table);
  std::size_t first = 0;  // Titles have one cell.
  while (first < table.size() && table[first].filled() < 2) ++first;
  if (first == table.size()) first = 0;
  const Row row = table[first];
  const auto has_digit = [](std::string_view text) { return std::ranges::any_of(text, is_digit); };
  bool named = false;
  bool digits = false;
  for (std::size_t column = 0; column < row.size(); ++column) {
    named |= finder.knows(row[column]) && !has_digit(row[column]);
    digits |= has_digit(row[column]);
  }
  Values below;
  if (!digits && first + 1 < table.size() && numbered->read(table[first + 1], below))
    named |= has_digit(below[Field::person_id]);
  return named ? finder.section_at(table, row, first + 1) : finder.section_at(table, Row{}, 0);
}

template <class T, class Key>
void sort_once_each(std::vector<T>& items, Key key) {
  std::ranges::sort(items, {}, key);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

Result<std::vector<ListedMember>> read_roster_file(std::string_view bytes, const RosterFileOptions& options,
                                                   const TimeZone& zone) {
  const Result<Mapping> mapping = Mapping::of({.map = options.map}, roster_vocabulary());
  if (!mapping) return refuse(mapping.error());
  const Result<std::optional<DateOrder>> order = parse_date_order(options.date_order);
  if (!order) return refuse(order.error());
  const HeaderFinder finder(*mapping, roster_vocabulary(), settle_roster_columns);
  const Result<std::vector<Table>> tables =
      read_tables(bytes, options.encoding, [&](std::string_view cell) { return finder.knows(cell); });
  if (!tables) return refuse(tables.error());

  // Text takes two bytes for an item, so only a workbook can run out.
  Members members{.room = bytes.size() / 2 + 1'000'000};
  std::vector<Problem> passed_over;
  for (const Table& table : *tables) {
    const Result<Section> section = first_roster_section(table, *mapping, finder);
    if (!section && section.error().code == "no_header") {
      passed_over.push_back(section.error());
      continue;
    }
    const Result<void> read =
        section.and_then([&](const Section& found) { return read_section(found, *order, zone, members); });
    if (!read) return refuse(read.error());
  }
  if (passed_over.size() == tables->size()) return refuse(passed_over.front());

  std::vector<ListedMember> roster;
  roster.reserve(members.by_id.size());
  for (auto& [id, member] : members.by_id) {
    sort_once_each(member.groups, std::identity{});
    sort_once_each(member.cards,
                   [](const Card& card) { return std::tie(card.card_id, card.held.from, card.held.to); });
    // The cards of the roster's own JSON bring their dates with them.
    for (const Card& card : member.cards) {
      member.columns.from |= card.held.from != kMinTime;
      member.columns.until |= card.held.to != kNever;
    }
    roster.push_back(std::move(member));
  }
  return Roster::of({roster.begin(), roster.end()}).map([&](const Roster&) { return std::move(roster); });
}

}  // namespace headcount
