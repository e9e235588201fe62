#include "formats/profiles/path.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "formats/ids.hpp"

namespace headcount::profiles {
namespace {

const json::value* member_of(const json::value& value, std::string_view name) {
  const json::value* member = value.is_object() ? value.get_object().if_contains(name) : nullptr;
  return member && !member->is_null() ? member : nullptr;
}

}  // namespace

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : to_text(value);
}

Result<Path> Path::of(std::string_view text) {
  const auto malformed =
      refuse("bad_value", fmt::format("{} is not a path such as a.b[k=v].c", in_quotes(text)));
  Path path;
  for (const std::string& choice : std::vector<std::string>(absl::StrSplit(std::string(text), '|'))) {
    std::vector<Step>& steps = path.choices_.emplace_back();
    std::string_view rest = choice;
    while (true) {
      Step& step = steps.emplace_back(Step{std::string(rest.substr(0, rest.find_first_of(".[")))});
      rest.remove_prefix(step.name.size());
      if (step.name.empty()) return malformed;
      if (rest.starts_with('[')) {
        const std::size_t equals = rest.find('=');
        const std::size_t end = rest.find(']');
        if (end == std::string_view::npos || equals > end || equals == 1) return malformed;
        step.key = rest.substr(1, equals - 1);
        step.value = rest.substr(equals + 1, end - equals - 1);
        rest.remove_prefix(end + 1);
      }
      if (rest.empty()) break;
      if (!rest.starts_with('.')) return malformed;
      rest.remove_prefix(1);
    }
  }
  return path;
}

void Path::descend(std::span<const Step> steps, Scope& scope, Search& search, Budget& budget) {
  constexpr std::size_t kBytesForItem = 16;
  if (steps.empty()) return search.found.push_back(scope);
  const Step& step = steps.front();
  const json::value* member = member_of(*scope.back(), step.name);
  if (!member) return;
  const json::array* list = member->if_array();
  search.met_empty_list |= list && list->empty();
  for (const json::value& item : list ? std::span(list->data(), list->size()) : std::span(member, 1)) {
    const json::value* key = step.key.empty() ? nullptr : member_of(item, step.key);
    // An XML element is a list of one item.
    if (key && key->is_array() && key->get_array().size() == 1) key = &key->get_array().front();
    const std::string value = key ? text_of(*key) : "";
    if (!budget.spend(kBytesForItem + value.size())) return;
    if (item.is_null() || (!step.key.empty() && (!key || value != step.value))) continue;
    scope.push_back(&item);
    descend(steps.subspan(1), scope, search, budget);
    scope.pop_back();
  }
}

Path::Search Path::search(const Scope& scope, Budget& budget) const {
  Search search;
  for (const std::vector<Step>& steps : choices_) {
    Scope from = scope;
    while (!from.empty() && !member_of(*from.back(), steps.front().name)) from.pop_back();
    if (!from.empty()) descend(steps, from, search, budget);
    if (!search.found.empty()) break;
  }
  return search;
}

}  // namespace headcount::profiles
