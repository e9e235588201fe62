// The input is reading flags, one a line as in "map zone_id=Room", then a form feed and the file.

#include <algorithm>

#include "checks.hpp"
#include "formats/files/mapping.hpp"
#include "formats/files/words.hpp"
#include "targets.hpp"

namespace headcount::fuzz {
namespace {

files::LogOptions options_of(std::string_view lines) {
  files::LogOptions options;
  for (const std::string_view line : files::split(lines, "\n")) {
    const std::string_view flag = line.substr(0, line.find(' '));
    const std::string value(line.substr(std::min(flag.size() + 1, line.size())));
    if (flag == "map") options.mapping.map.push_back(value);
    if (flag == "set") options.mapping.set.push_back(value);
    if (flag == "split") options.mapping.split.push_back(value);
    if (flag == "in") options.mapping.in.push_back(value);
    if (flag == "out") options.mapping.out.push_back(value);
    if (flag == "where") options.mapping.where.push_back(value);
    if (flag == "anonymous") options.anonymous = true;
    if (flag == "alternate") options.alternate = true;
    if (flag == "date-order") options.date_order = value;
    if (flag == "encoding") options.encoding = value;
  }
  return options;
}

/// A pattern must match the text that is made from it, and give the values back.
void check_split(const files::Split& split) {
  constexpr char kValue = 'Q';
  if (split.pattern.find(kValue) != std::string::npos) return;
  std::string text = split.around.front();
  for (std::size_t at = 0; at < split.fields.size(); ++at)
    text.append(at + 1, kValue) += split.around.at(at + 1);
  files::PerField<std::string_view> values;
  require(split.match(text, values), "a pattern matches its own shape", text);
  for (std::size_t at = 0; at < split.fields.size(); ++at)
    require(values[split.fields[at]] == std::string(at + 1, kValue), "a pattern gives each field its text",
            text);
}

}  // namespace

void try_mappings(std::string_view input) {
  const files::LogOptions options = options_of(take_part(input));
  if (const auto mapping = files::Mapping::of(options.mapping, files::log_vocabulary()); accepted(mapping)) {
    std::ranges::for_each(mapping->splits, check_split);
    // One word may hold another that has stars around it.
    const bool starred =
        std::ranges::any_of(mapping->directions, [](const auto& one) { return one.first.starts_with('*'); });
    for (const std::string& word : options.mapping.in)
      require(starred || mapping->direction_of(files::trimmed(word)) == Direction::in, "--in means in", word);
    for (const std::string& word : options.mapping.out)
      require(starred || mapping->direction_of(files::trimmed(word)) == Direction::out, "--out means out",
              word);
    check_log(input, options);
  }
  check_roster(input, options.mapping.map);
}

}  // namespace headcount::fuzz
