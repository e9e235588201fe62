#include "formats/files/roster_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/files/calendar_entries.hpp"
#include "formats/files/name_list.hpp"
#include "formats/files/oneroster.hpp"
#include "formats/files/roster_spellings.hpp"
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

bool has_names(const Columns& columns) {
  return columns.has(Field::name) || columns.has(Field::first_name) || columns.has(Field::last_name);
}

void settle_name_columns(Section& section) {
  Columns& columns = section.columns;
  const std::optional<std::size_t> name = columns.only_column(Field::name);
  const std::optional<std::size_t> last = columns.only_column(Field::last_name);
  // Beside "Surname", a column "Name" that does not repeat the surname holds the first name.
  if (name && last && !columns.given(Field::name) && !columns.has(Field::first_name) &&
      section.first_row < section.table->size()) {
    const Row row = (*section.table)[section.first_row];
    if (folded(row[*name]).find(folded(row[*last])) == std::string::npos) {
      columns.drop({Field::name});
      columns.assign(Field::first_name, *name);
    }
  }
  if (columns.has(Field::name)) columns.drop({Field::first_name, Field::last_name});
}

Result<void> settle_roster_columns(Section& section) {
  // The server's own export says exactly what it means.
  const std::vector<std::string> exported{"person_id", "name", "groups", "card_id", "from", "until"};
  if (section.headings() == exported) section.columns.read_literally();
  settle_name_columns(section);
  if (section.columns.has(Field::person_id)) return {};
  return refuse("no_header", "no column gives each person's id; add --map person_id=COLUMN");
}

/// Headings of the last rank, such as "Student", may as well stand over ids, or be a cell of a data row.
bool surely_heads_names(std::string_view heading) {
  const auto name = std::ranges::find(roster_vocabulary(), Field::name, &Synonyms::field);
  return name->rank_of(name_key(heading)).value_or(2) < 2;
}

/// Whether the section's header is more likely a data row that happens to hold a word such as "student".
bool is_data_row(const Section& section) {
  const Columns& columns = section.columns;
  const std::optional<std::size_t> name = columns.only_column(Field::name);
  return name && !columns.given(Field::name) && !surely_heads_names(columns.header()[*name]) && *name > 0 &&
         section.first_row > 1 && !(*section.table)[section.first_row - 2][*name].empty();
}

/// A name is the id only where no column may hold the real ids.
Result<void> settle_name_list_columns(Section& section) {
  settle_name_columns(section);
  if (!has_names(section.columns) || is_data_row(section))
    return refuse(
        "no_header",
        "no column gives each person's id or name; add --map person_id=COLUMN, or --map name=COLUMN");
  const std::optional<std::size_t> column =
      section.columns.given(Field::name) ? std::nullopt : column_like_ids(section);
  if (!column) return {};
  return refuse("no_header",
                fmt::format("column {} may hold each person's id; add --map person_id=COLUMN, or --map "
                            "name=COLUMN to go by names alone",
                            *column + 1));
}

/// Whether the rows go by names: there is no id, or a flag gives the column of names as the id.
bool goes_by_names(const Columns& columns) {
  const std::optional<std::size_t> id = columns.only_column(Field::person_id);
  if (!id || has_names(columns)) return !columns.has(Field::person_id);
  return surely_heads_names(columns.header()[*id]);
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
  /// `names` is null unless the rows go by names.
  RosterRows(const Section& section, std::optional<DateOrder> order, const TimeZone& zone, Members& members,
             NameList* names)
      : section_(section),
        columns_(section.columns),
        times_(section, order, zone),
        zone_(zone),
        members_(members),
        names_(names) {}

  Result<void> add(const Row& row, const Values& values) {
    const Result<Member> person = person_of(row, values);
    if (!person) return refuse(person.error());
    ListedMember& member = members_.by_id[person->person_id];
    member.person_id = person->person_id;
    note_columns(member.columns);
    return add_name(person->name, member).and_then([&] { return add_groups(values, member); }).and_then([&] {
      return add_cards(values, member);
    });
  }

 private:
  Result<Member> person_of(const Row& row, const Values& values) {
    const std::string parts = fmt::format("{} {}", values[Field::first_name], values[Field::last_name]);
    const Result<std::string> name =
        clean_id(values[Field::name].empty() ? parts : values[Field::name], "name");
    const bool has_id = columns_.has(Field::person_id);
    const Result<std::string> id = has_id ? id_of_cell(values[Field::person_id], "person_id") : name;
    if (!id || !name) return refuse(id ? name.error() : id.error());
    if (id->empty()) return refuse("missing_field", has_id ? "person_id is empty" : "name is empty");
    if (is_footer(*id))
      return refuse("bad_value", fmt::format("{} is no person's id; delete the row", in_quotes(*id)));
    return names_ ? names_->person_named(*id, section_.place_of(row)) : Member{*id, *name};
  }

  /// A person may stand on several sheets, with other columns on each.
  void note_columns(RosterColumns& has) const {
    has.name |= has_names(columns_);
    has.groups |= columns_.has(Field::groups);
    has.cards |= columns_.has(Field::card_id);
    has.from |= columns_.has(Field::from);
    has.until |= columns_.has(Field::until);
  }

  static Result<void> add_name(const std::string& name, Member& member) {
    if (member.name.empty()) member.name = name;
    if (name.empty() || name == member.name) return {};
    return refuse("bad_roster",
                  fmt::format("person_id {} is {} here and {} on an earlier line",
                              in_quotes(member.person_id), in_quotes(name), in_quotes(member.name)));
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

  const Section& section_;
  const Columns& columns_;
  TimeCells times_;
  const TimeZone& zone_;
  Members& members_;
  NameList* names_;
};

/// With the column of `key` given by number, the first row is data unless it has a known name for a column,
/// or no digit at all above an id that has one.
Result<Section> first_roster_section(const Table& table, const Mapping& mapping, const HeaderFinder& finder,
                                     Field key) {
  const Result<Columns> numbered = Columns::of(mapping, Row{});
  if (!numbered || !numbered->has(key)) return finder.first_section(table);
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
    named |= has_digit(below[key]);
  return named ? finder.section_at(table, row, first + 1) : finder.section_at(table, Row{}, 0);
}

template <class T, class Key>
void sort_once_each(std::vector<T>& items, Key key) {
  std::ranges::sort(items, {}, key);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

class RosterFileReader {
 public:
  RosterFileReader(const ListOptions& options, const Mapping& mapping, std::optional<DateOrder> order,
                   const TimeZone& zone, const Roster& known, MissingColumns& missing)
      : options_(options), mapping_(mapping), order_(order), zone_(zone), known_(known), missing_(missing) {}

  Result<std::vector<ListedMember>> read(std::string_view bytes) {
    const Result<OneRosterTables> bundle = unpack_oneroster(bytes, options_.encoding);
    if (!bundle) return refuse(bundle.error());
    if (!bundle->empty()) return read_bundle(*bundle);
    Result<std::vector<Table>> tables =
        read_tables(bytes, options_.encoding, [&](std::string_view cell) { return by_ids_.knows(cell); });
    if (!tables) return refuse(tables.error());
    if (tables->size() == 1 && is_oneroster_users(tables->front())) {
      OneRosterTables users;
      users.emplace("users.csv", std::move(tables->front()));
      return read_bundle(users);
    }
    if (options_.map.empty() && is_oneroster_enrollments(tables->front()))
      return refuse("bad_file", "it is the enrollments.csv of a OneRoster export; send the whole zip");
    // Text takes two bytes for an item, so only a workbook can run out.
    return read_sheets(*tables, {.room = bytes.size() / 2 + 1'000'000});
  }

 private:
  Result<std::vector<ListedMember>> read_bundle(const OneRosterTables& bundle) {
    if (options_.replace && is_oneroster_delta(bundle))
      return refuse("bad_roster",
                    "the export lists only changes, so it cannot replace the roster; export it in bulk");
    Result<std::vector<ListedMember>> members = read_oneroster(bundle, mapping_, order_, zone_);
    if (!members && members.error().code == "no_header")
      missing_ =
          by_ids_.missing_in(bundle.at("users.csv"), [](const Section&) { return std::vector<Field>(); });
    return members;
  }

  /// Refuses with the code "no_header" if no table has a section.
  Result<std::vector<Section>> sections_in(const std::vector<Table>& tables, const HeaderFinder& finder,
                                           Field key) const {
    std::vector<Section> sections;
    std::vector<Problem> passed_over;
    for (const Table& table : tables) {
      Result<Section> section = first_roster_section(table, mapping_, finder, key);
      if (!section && section.error().code != "no_header") return refuse(section.error());
      section ? sections.push_back(*std::move(section)) : passed_over.push_back(section.error());
    }
    if (sections.empty()) return refuse(passed_over.front());
    return sections;
  }

  Result<std::vector<ListedMember>> read_sheets(const std::vector<Table>& tables, Members members) {
    Result<std::vector<Section>> sections = sections_in(tables, by_ids_, Field::person_id);
    if (!sections && sections.error().code == "no_header")
      sections = sections_in(tables, by_names_, Field::name);
    if (!sections && sections.error().code == "no_header")
      missing_ =
          by_ids_.missing_in(tables.front(), [](const Section&) { return std::vector{Field::person_id}; });
    if (!sections) return refuse(sections.error());
    std::optional<NameList> names;
    for (const Section& section : *sections) {
      const bool by_names = goes_by_names(section.columns);
      if (by_names && !names) names.emplace(known_);
      RosterRows rows(section, order_, zone_, members, by_names && names ? &*names : nullptr);
      const Result<void> read =
          section.each_row([&](const Row& row, const Values& values) { return rows.add(row, values); });
      if (!read) return refuse(read.error());
    }
    std::vector<ListedMember> listed;
    listed.reserve(members.by_id.size());
    for (auto& [id, member] : members.by_id) listed.push_back(std::move(member));
    return listed;
  }

  const ListOptions& options_;
  const Mapping& mapping_;
  std::optional<DateOrder> order_;
  const TimeZone& zone_;
  const Roster& known_;
  MissingColumns& missing_;
  const HeaderFinder by_ids_{mapping_, roster_vocabulary(), settle_roster_columns};
  const HeaderFinder by_names_{mapping_, roster_vocabulary(), settle_name_list_columns};
};

}  // namespace

Result<std::vector<ListedMember>> read_roster_file(std::string_view bytes, const ListOptions& options,
                                                   const TimeZone& zone, const Roster& known,
                                                   MissingColumns* missing) {
  const Result<Mapping> mapping = Mapping::of({.map = options.map}, roster_vocabulary());
  if (!mapping) return refuse(mapping.error());
  const Result<std::optional<DateOrder>> order = parse_date_order(options.date_order);
  if (!order) return refuse(order.error());
  MissingColumns unasked;
  Result<std::vector<ListedMember>> members =
      RosterFileReader(options, *mapping, *order, zone, known, missing ? *missing : unasked).read(bytes);
  if (!members && calendar_text(bytes, options.encoding).value_or(std::nullopt))
    return refuse("bad_file", "it is a calendar, and no list of people; send it as a timetable");
  if (!members) return members;
  give_group(*members, options.group);
  if (const Result<void> spelled = adopt_spellings(*members, known, options.replace); !spelled)
    return refuse(spelled.error());
  for (ListedMember& member : *members) {
    tidy_memberships(member.memberships);
    sort_once_each(member.groups, std::identity{});
    sort_once_each(member.cards,
                   [](const Card& card) { return std::tie(card.card_id, card.held.from, card.held.to); });
    // The cards of the roster's own JSON bring their dates with them.
    for (const Card& card : member.cards) {
      member.columns.from |= card.held.from != kMinTime;
      member.columns.until |= card.held.to != kNever;
    }
  }
  return Roster::of({members->begin(), members->end()}).map([&](const Roster&) {
    return *std::move(members);
  });
}

void give_group(std::span<ListedMember> members, const std::string& group) {
  for (ListedMember& member : members) {
    if (group.empty() || !member.groups.empty() || !member.memberships.empty()) continue;
    member.groups = {group};
    member.columns.groups = true;
  }
}

}  // namespace headcount
