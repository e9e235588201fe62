#include "formats/files/class_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "formats/files/dated_lessons.hpp"
#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

/// How well a row fits a class of its group, the best first.
enum class Likeness : std::uint8_t {
  same,
  same_room,
  same_slot,
  same_time,
  same_day,
  same_subject,
  renamed,
  none
};

struct KnownClass {
  const std::string* id;
  const ClassSettings* settings;
  std::string name;  ///< Folded.
  bool is_removed = false;
};

Likeness likeness_of(const ListedClass& listed, const std::string& name, const KnownClass& known,
                     bool replace) {
  const ClassSettings& row = listed.settings;
  const ClassSettings& old = *known.settings;
  const bool same_name = name == known.name || (name.empty() && old.name.empty());
  const bool other_subject = !same_name && listed.has[Field::name];
  const Date from = listed.has[Field::from] ? row.from : old.from;
  const Date until = listed.has[Field::until] ? row.until : old.until;
  // Another term's lessons are a class of their own, so that neither term takes the other's away.
  if (from >= old.until || old.from >= until) return Likeness::none;
  if (!replace && !known.is_removed && listed.covers) {
    if (other_subject) return Likeness::none;
    if (is_excerpt_of(listed, old))
      return row.zone_id == old.zone_id ? Likeness::same_room : Likeness::same_slot;
    // A few extra lessons must not take the place of a class that goes on after them.
    if (old.until > listed.covers->last + std::chrono::days{1}) return Likeness::none;
  }
  const bool same_weeks = (!listed.has[Field::every] || row.every == old.every) &&
                          (week_of(from) - week_of(old.from)) % old.every == std::chrono::days{0};
  const bool same_time = row.start == old.start && std::ranges::is_permutation(row.days, old.days);
  if (other_subject) {
    // A group has one lesson in one room at a time, so a second class there would count every lesson twice.
    const bool same_place = !listed.has[Field::zone_id] || row.zone_id == old.zone_id;
    return same_time && same_weeks && same_place && !known.is_removed ? Likeness::renamed : Likeness::none;
  }
  if (same_time && same_weeks) {
    if (listed.has[Field::zone_id] && row.zone_id != old.zone_id) return Likeness::same_slot;
    const bool same = from == old.from && until == old.until && row.end == old.end &&
                      (!listed.has[Field::teacher] || row.teacher == old.teacher);
    return same ? Likeness::same : Likeness::same_room;
  }
  if (known.is_removed || !same_name) return Likeness::none;
  if (same_time) return Likeness::same_time;
  const bool shares_a_day = std::ranges::find_first_of(row.days, old.days) != row.days.end();
  return shares_a_day ? Likeness::same_day : Likeness::same_subject;
}

std::string word_for_id(std::string_view text) {
  constexpr std::size_t kLongestWord = 60;
  std::string word = joined_words(text, '-');
  std::size_t size = std::min(word.size(), kLongestWord);
  while (size < word.size() && (static_cast<unsigned char>(word[size]) & 0xC0U) == 0x80U) --size;
  word.resize(size);
  return word;
}

std::string readable_id(const ClassSettings& weekly) {
  constexpr std::array<std::string_view, 7> kShortDays{"sun", "mon", "tue", "wed", "thu", "fri", "sat"};
  std::string id = word_for_id(weekly.name);
  const std::string group = word_for_id(weekly.group);
  if (('-' + id + '-').find('-' + group + '-') == std::string::npos) id = group + ' ' + id;
  for (const std::chrono::weekday day : weekly.days)
    id += fmt::format(" {}", kShortDays.at(day.c_encoding()));
  return joined_words(id, '-');
}

std::map<std::string, std::vector<KnownClass>> classes_by_group(const Classes& classes,
                                                                const FormerClasses& former) {
  std::map<std::string, std::vector<KnownClass>> by_group;
  const auto add = [&](const std::string& id, const ClassSettings& weekly, bool is_removed) {
    by_group[folded(weekly.group)].push_back(
        {&id, &weekly, folded(weekly.name.empty() ? id : weekly.name), is_removed});
  };
  for (const auto& [id, weekly] : classes) add(id, weekly, false);
  // A class that the wrong file has removed gets its id back, and with it its marks.
  for (const auto& [id, versions] : former) {
    if (classes.contains(id) || versions.empty()) continue;
    if (const std::optional<ClassSettings>& was = versions.back().was) add(id, *was, true);
  }
  return by_group;
}

}  // namespace

std::vector<std::string> class_ids_for(std::span<const ListedClass> listed, const Classes& classes,
                                       const FormerClasses& former, bool replace) {
  std::vector<std::string> ids;
  std::set<std::string> taken;
  std::vector<std::size_t> open;  // The rows with no id yet, in an order that does not depend on the file's.
  std::vector<std::string> names;
  for (const ListedClass& one : listed) {
    if (one.id.empty()) open.push_back(ids.size());
    taken.insert(ids.emplace_back(one.id));
    names.push_back(folded(one.settings.name));
  }
  std::ranges::stable_sort(open, {}, [&](std::size_t row) {
    const ClassSettings& weekly = listed[row].settings;
    return std::tuple(weekly.days.empty() ? 0 : weekly.days.front().iso_encoding(), weekly.start, weekly.from,
                      std::string_view(weekly.zone_id));
  });

  auto by_group = classes_by_group(classes, former);
  for (auto& [group, known] : by_group)
    std::erase_if(known, [&](const KnownClass& one) { return taken.contains(*one.id); });
  for (const Likeness wanted : {Likeness::same, Likeness::same_room, Likeness::same_slot, Likeness::same_time,
                                Likeness::same_day, Likeness::same_subject, Likeness::renamed}) {
    std::erase_if(open, [&](std::size_t row) {
      std::vector<KnownClass>& known = by_group[folded(listed[row].settings.group)];
      const auto match = std::ranges::find_if(known, [&](const KnownClass& one) {
        return likeness_of(listed[row], names[row], one, replace) == wanted;
      });
      if (match == known.end()) return false;
      ids[row] = *match->id;
      known.erase(match);
      return true;
    });
  }

  std::map<std::string, int> uses;
  for (const std::size_t row : open) {
    const std::string stem = readable_id(listed[row].settings);
    std::string& id = ids[row];
    while (id.empty() || classes.contains(id) || former.contains(id) || !taken.insert(id).second) {
      const int use = ++uses[stem];
      id = use == 1 ? stem : fmt::format("{}-{}", stem, use);
    }
  }
  return ids;
}

}  // namespace headcount::files
