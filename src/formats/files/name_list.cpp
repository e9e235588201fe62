#include "formats/files/name_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/files/written_time.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

std::string key_of_name(std::string_view name) {
  const std::string plain = folded(name);
  std::string key = fmt::to_string(fmt::join(split(plain, " \t\r\n"), " "));
  // Lists pad Chinese names of two characters with a space.
  if (std::ranges::none_of(key, is_graphic)) std::erase(key, ' ');
  return key;
}

/// The numbers may start again at 1 for each class, and a deleted row leaves a gap.
bool numbers_the_rows(const std::vector<std::string_view>& cells) {
  constexpr std::int64_t kWidestGap = 3;
  std::int64_t last = 0;
  return std::ranges::all_of(cells, [&](std::string_view cell) {
    const std::int64_t number = whole_number(cell.substr(0, cell.find_last_not_of(".)") + 1)).value_or(0);
    const std::int64_t before = std::exchange(last, number);
    return number == 1 || (number > before && number <= before + kWidestGap);
  });
}

bool is_written_date(std::string_view cell) {
  const std::optional<WrittenTime> time =
      std::ranges::all_of(cell, is_digit) ? std::nullopt : scan_time(cell);
  return time && time->date;
}

}  // namespace

std::optional<std::size_t> column_like_ids(const Section& section) {
  const Row& header = section.columns.header();
  for (std::size_t column = 0; column < std::min(header.size(), kMaxNamedColumns); ++column) {
    const std::string key = name_key(header[column]);
    const auto names_it = [&](const Synonyms& synonyms) { return synonyms.rank_of(key).has_value(); };
    if (section.columns.gives(column) || std::ranges::any_of(roster_vocabulary(), names_it)) continue;
    const std::vector<std::string_view> cells = section.sample(column);
    const auto is_like_id = [](std::string_view cell) {
      return std::ranges::any_of(cell, is_digit) && cell.find(' ') == std::string_view::npos &&
             !is_written_date(cell);
    };
    if (!numbers_the_rows(cells) && std::ranges::all_of(cells, is_like_id) &&
        std::set(cells.begin(), cells.end()).size() == cells.size())
      return column;
  }
  return std::nullopt;
}

NameList::NameList(const Roster& roster) : roster_(roster) {
  for (const Member& member : roster.members())
    members_[key_of_name(member.name.empty() ? member.person_id : member.name)].push_back(&member);
}

Result<Member> NameList::person_named(const std::string& name, const std::string& place) {
  const std::string key = key_of_name(name);
  if (const auto [earlier, is_new] = places_.try_emplace(key, place); !is_new) {
    return refuse("bad_roster", fmt::format("{} is also on {}; tell namesakes apart with a column of ids",
                                            in_quotes(name), earlier->second));
  }
  const auto found = members_.find(key);
  if (found == members_.end()) {
    // Someone who came from such a list keeps the old name as their id after being renamed.
    const Member* renamed = roster_.find(name);
    return Member{name, renamed ? renamed->name : name};
  }
  const Member& member = *found->second.front();
  if (found->second.size() == 1) return Member{member.person_id, member.name.empty() ? name : member.name};
  return refuse(
      "bad_roster",
      fmt::format("{} is the name of both {} and {} on the roster; add a column of ids", in_quotes(name),
                  in_quotes(member.person_id), in_quotes(found->second.back()->person_id)));
}

}  // namespace headcount::files
