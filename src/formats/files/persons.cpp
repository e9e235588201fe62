#include "formats/files/persons.hpp"

#include <algorithm>

#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

bool is_address(std::string_view cell) { return cell.find('@') != std::string_view::npos; }

bool holds_own_addresses(const Section& section, std::size_t column, std::string_view key) {
  return holds_any(key, "mail correo courriel 邮箱 邮件") &&
         !holds_any(key,
                    "host organi owner manager supervisor teacher parent guardian contact anfitri 主持") &&
         std::ranges::any_of(section.sample(column), is_address);
}

/// The numbers of different values in each column, and of different pairs, on the first rows that have both.
struct Variety {
  std::size_t rows = 0, first = 0, second = 0, pairs = 0;
};

Variety variety_of(const Section& section, std::size_t first, std::size_t second) {
  constexpr std::size_t kMostRows = 500;
  std::set<std::string_view> firsts, seconds;
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  std::size_t rows = 0;
  for (std::size_t index = section.first_row; index < std::min(section.end(), section.first_row + kMostRows);
       ++index) {
    const Row row = (*section.table)[index];
    if (is_placeholder(row[first]) || is_placeholder(row[second])) continue;
    ++rows;
    pairs.emplace(*firsts.insert(row[first]).first, *seconds.insert(row[second]).first);
  }
  return {rows, firsts.size(), seconds.size(), pairs.size()};
}

using Ranked = std::vector<std::pair<int, std::vector<std::size_t>>>;

/// A meeting's list may repeat its host's address and user name on every row.
void drop_hosts(Ranked& ranked, const Section& section, const std::vector<std::string>& keys) {
  constexpr std::size_t kMostCompared = 8;
  const Ranked all(ranked.begin(),
                   ranked.begin() + static_cast<std::ptrdiff_t>(std::min(ranked.size(), kMostCompared)));
  std::erase_if(ranked, [&](const auto& one) {
    const std::size_t column = one.second.front();
    return holds_any(keys[column], "mail username") && std::ranges::any_of(all, [&](const auto& other) {
             if (is_among(keys[other.second.front()], "id uid 编号")) return false;
             const Variety variety = variety_of(section, column, other.second.front());
             return variety.second > 2 * variety.first || (variety.first == 1 && variety.second > 1 &&
                                                           holds_any(keys[other.second.front()], "mail"));
           });
  });
}

/// "No." may number the rows or the people. It is the people if it repeats, and always with the same name.
std::optional<std::size_t> find_numbers_for(std::size_t names, const Section& section,
                                            const std::vector<std::string>& keys) {
  for (std::size_t column = 0; column < keys.size(); ++column) {
    if (!is_among(keys[column], "no nr num number numero code codigo cod pin")) continue;
    const Variety variety = variety_of(section, column, names);
    if (variety.first < variety.rows && variety.pairs == variety.first && variety.first >= variety.second)
      return column;
  }
  return std::nullopt;
}

}  // namespace

void choose_person_columns(Section& section, const Synonyms& names) {
  using enum Field;
  Columns& columns = section.columns;
  if (columns.given(person_id) || columns.given(card_id)) return;
  std::vector<std::string> keys;
  keys.reserve(section.width());
  for (std::size_t column = 0; column < section.width(); ++column)
    keys.push_back(
        columns.gives(column) || section.sample(column).empty() ? "" : name_key(columns.header()[column]));
  const auto find = [&](std::string_view headings) -> std::optional<std::size_t> {
    for (const std::string_view heading : split(headings, " ")) {
      if (const auto found = std::ranges::find(keys, heading); found != keys.end())
        return found - keys.begin();
    }
    return std::nullopt;
  };
  const auto first = find("firstname givenname forename vorname prenom primeironome nombres nombre nome");
  const auto last = find(first && keys[*first] == "vorname"
                             ? "nachname name"
                             : "lastname surname familyname apellidos apellido sobrenome nomdefamille nom");

  constexpr int kLastRank = 1000;
  Ranked ranked;
  for (std::size_t column = 0; column < keys.size(); ++column) {
    std::optional<int> rank = names.rank_of(keys[column]);
    if (!rank && holds_own_addresses(section, column, keys[column])) rank = names.rank_of("email");
    if (rank && !(first && last && (column == first || column == last))) ranked.push_back({*rank, {column}});
  }
  if (first && last) ranked.push_back({kLastRank, {*first, *last}});
  std::ranges::stable_sort(ranked, {}, [](const auto& one) { return one.first; });
  drop_hosts(ranked, section, keys);
  if (ranked.empty()) return;
  if (const std::size_t best = ranked.front().second.front();
      ranked.front().first == kLastRank ||
      log_synonyms(person_id).rank_of(keys[best]) > log_synonyms(person_id).rank_of("id")) {
    if (const auto numbers = find_numbers_for(best, section, keys))
      ranked.insert(ranked.begin(), {0, {*numbers}});
  }
  std::erase_if(section.rivals, [&](const auto& rival) {
    return rival.first == person_id &&
           std::ranges::none_of(ranked, [&](const auto& one) { return one.second.front() == rival.second; });
  });

  const std::vector<std::size_t> best = ranked.front().second;
  const bool own_name = columns.has(person_id) && keys[columns.column_of(person_id)].empty() &&
                        columns.header()[columns.column_of(person_id)] == name_of(person_id);
  if (own_name) return;  // It may fill further down.
  if (best.size() > 1 || !columns.has(person_id) || columns.column_of(person_id) != best.front()) {
    std::erase_if(section.rivals, [](const auto& rival) { return rival.first == person_id; });
    columns.drop({person_id});
    best.size() > 1 ? columns.join(person_id, best[0], best[1]) : columns.assign(person_id, best.front());
  }
  const Synonyms& usual = log_synonyms(person_id);
  const bool has_cards =
      columns.has(card_id) &&
      std::ranges::any_of(section.sample(columns.column_of(card_id)),
                          [](std::string_view cell) { return !value_in(cell, card_id).empty(); });
  const bool is_number = best.size() == 1 && usual.rank_of(keys[best.front()]) <= usual.rank_of("userid") &&
                         !holds_own_addresses(section, best.front(), keys[best.front()]);
  if (has_cards && !is_number) {
    columns.drop({person_id});
  } else {
    ranked.erase(ranked.begin());
  }
  for (auto& [rank, stand_in] : ranked) {
    // "ID" may only number the rows.
    if (usual.rank_of(keys[stand_in.front()]) != usual.rank_of("id"))
      section.stand_ins.push_back(std::move(stand_in));
  }
}

Persons::Persons(const Section& section)
    : section_(section),
      tidies_addresses_(section.columns.has(Field::person_id) && !section.columns.given(Field::person_id) &&
                        section.columns.header()[section.columns.column_of(Field::person_id)] !=
                            name_of(Field::person_id)) {}

std::string Persons::tidy_address(std::string_view address) {
  // One that is masked with stars could be anyone's.
  if (address.find('*') != std::string_view::npos) return "";
  std::string lower = folded(address);
  if (lower == address) return lower;
  if (spellings_.empty()) {
    std::vector<std::size_t> columns;
    if (tidies_addresses_) columns.push_back(section_.columns.column_of(Field::person_id));
    for (const auto& stand_in : section_.stand_ins) columns.push_back(stand_in.front());
    for (std::size_t index = section_.first_row; index < section_.end(); ++index) {
      for (const std::size_t column : columns) {
        const std::string_view cell = value_in((*section_.table)[index][column], Field::person_id);
        if (!is_address(cell)) continue;
        const auto [entry, added] = spellings_.try_emplace(folded(cell), cell);
        if (entry->second != cell) entry->second = {};
      }
    }
  }
  const auto found = spellings_.find(lower);
  return found != spellings_.end() && found->second.empty() ? lower : std::string(address);
}

Persons::Who Persons::own(const Values& values) {
  std::string_view id = values[Field::person_id];
  if (tidies_addresses_ && is_address(id)) id = text_ = tidy_address(id);
  return id.empty() ? Who{values[Field::card_id], true} : Who{id};
}

std::vector<Persons::Name> Persons::stand_ins_of(const Row& row) {
  std::vector<Name> names;
  for (std::size_t place = 0; place < section_.stand_ins.size(); ++place) {
    std::string text;
    for (const std::size_t column : section_.stand_ins[place])
      (text += value_in(row[column], Field::person_id)) += ' ';
    text = is_address(text) ? tidy_address(trimmed(text)) : std::string(trimmed(text));
    if (!text.empty()) names.emplace_back(static_cast<int>(place), std::move(text));
  }
  return names;
}

void Persons::index_rows() {
  Values values;
  for (std::size_t index = section_.first_row; index < section_.end(); ++index) {
    const Row row = (*section_.table)[index];
    if (!section_.columns.read(row, values)) continue;
    std::vector<Name> names = stand_ins_of(row);
    if (const Who who = own(values); !who.id.empty()) {
      names.insert(names.begin(), {who.by_card ? kCard : kPerson, std::string(who.id)});
      if (!own_ids_.contains(who.id)) own_ids_.emplace(who.id);
    }
    for (std::size_t at = 1; at < names.size(); ++at) {
      const auto [entry, added] = surer_.try_emplace(names[at], names.front());
      if (entry->second != names.front()) entry->second.reset();
    }
  }
}

Persons::Who Persons::stand_in(const Row& row) {
  const std::vector<Name> names = stand_ins_of(row);
  if (names.empty()) return {};
  if (!std::exchange(indexed_, true)) index_rows();
  Name name = names.front();
  for (auto found = surer_.find(name); found != surer_.end() && found->second; found = surer_.find(name))
    name = *found->second;
  text_ = name.second;
  // Number 7 of one column is not number 7 of another.
  if (name.first >= 0 && own_ids_.contains(text_))
    text_.insert(0, std::string(section_.columns.header()[section_.stand_ins[name.first].front()]) + ' ');
  return {text_, name.first == kCard};
}

}  // namespace headcount::files
