#include "formats/files/advice.hpp"

#include <ranges>

namespace headcount::files {
namespace {

constexpr std::size_t kMostAnswers = 12, kMostTrials = 48, kRowsTried = 1000;

void add_flag(LogOptions& options, const Flag& flag) {
  const auto& [name, value] = flag;
  if (name == "map") options.mapping.map.push_back(value);
  if (name == "set") options.mapping.set.push_back(value == kDateToFillIn ? "date=2020-01-01" : value);
  if (name == "split") options.mapping.split.push_back(value);
  if (name == "in") options.mapping.in.push_back(value);
  if (name == "out") options.mapping.out.push_back(value);
  if (name == "date-order") options.date_order = value;
  options.anonymous |= name == "anonymous";
  options.alternate |= name == "alternate";
}

Answer joined(Answer first, const Answer& second) {
  first.when += (first.when.empty() || second.when.empty() ? "" : ", and ") + second.when;
  first.flags.insert(first.flags.end(), second.flags.begin(), second.flags.end());
  return first;
}

}  // namespace

Question complete_answers(const Question& question, const LoadedFile& file, const LogOptions& options,
                          std::span<const Layout> layouts, LogContext context) {
  context.most_rows = kRowsTried;
  Question complete;
  Question untried(question.rbegin(), question.rend());
  for (std::size_t trials = 0; !untried.empty() && complete.size() < kMostAnswers && trials < kMostTrials;
       ++trials) {
    const Answer answer = std::move(untried.back());
    untried.pop_back();
    LogOptions tried = options;
    for (const Flag& flag : answer.flags) add_flag(tried, flag);
    LogDraft draft;
    Question next;
    if (read_file(file, tried, layouts, context, draft, next)) {
      if (2 * draft.log.rejected.size() <= draft.log.rows) complete.push_back(answer);
      continue;
    }
    for (const Answer& further : std::views::reverse(next)) untried.push_back(joined(answer, further));
  }
  return complete;
}

}  // namespace headcount::files
