#include "jobs/alerts/chat_message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/json.hpp"

namespace headcount::alerts {
namespace {

using namespace std::chrono_literals;

/// People's safety comes first, then lost events, then counts that stand still or are wrong. A kind that is
/// not listed goes in the place of the empty name.
constexpr auto kMostSeriousFirst = std::to_array<std::string_view>({"over_capacity",
                                                                    "journal_rolled_back",
                                                                    "clock_disagrees",
                                                                    "source_down",
                                                                    "live_state_unreachable",
                                                                    "reject_burst",
                                                                    "unknown_payload",
                                                                    "device_offline",
                                                                    "device_silent",
                                                                    "device_clock",
                                                                    "counter_silent",
                                                                    "clock_stepped",
                                                                    "",
                                                                    "live_state_lost",
                                                                    "live_state_rolled_back",
                                                                    "live_state_behind",
                                                                    "reconciliation_differs",
                                                                    "correction_differs",
                                                                    "counter_unbalanced",
                                                                    "roster_edit_refused",
                                                                    Absence::kAbsent,
                                                                    Absence::kNotTaken});

std::ptrdiff_t rank_of(std::string_view kind) {
  const auto* found = std::ranges::find(kMostSeriousFirst, kind);
  if (found == kMostSeriousFirst.end()) found = std::ranges::find(kMostSeriousFirst, "");
  return found - kMostSeriousFirst.begin();
}

/// Names the thing that a notice is about.
std::string topic_of(const Notice& notice) {
  const std::string subject = notice.absence
                                  ? fmt::format("{} {}\n{}", notice.absence->date.time_since_epoch().count(),
                                                notice.absence->class_id, notice.absence->person_id)
                                  : notice.alert.subject;
  return fmt::format("{}\n{}\n{}", notice.site_id, notice.alert.kind, subject);
}

/// Returns the notices in the order in which they are to be told.
std::vector<Notice*> by_seriousness(std::vector<Notice>& notices) {
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<Notice*>> topics;
  for (Notice& notice : notices) {
    const auto [place, is_new] = places.try_emplace(topic_of(notice), topics.size());
    if (is_new) topics.emplace_back();
    topics[place->second].push_back(&notice);
  }
  std::ranges::stable_sort(topics, {}, [](const std::vector<Notice*>& topic) {
    return std::pair(topic.back()->resolution, rank_of(topic.back()->alert.kind));
  });
  std::vector<Notice*> ordered;
  for (const std::vector<Notice*>& topic : topics) ordered.insert(ordered.end(), topic.begin(), topic.end());
  return ordered;
}

/// The line's bytes in JSON. Its two quotes stand in for the escaped line feed after it.
std::size_t bytes_of(const std::string& line) { return to_text(json::string(line)).size(); }

std::string cut_to(std::string line, std::size_t bytes) {
  constexpr std::string_view kMark = "...";
  if (bytes_of(line) <= bytes) return line;
  line.resize(std::min(line.size(), bytes));
  do {
    // Back to the start of a UTF-8 character.
    std::size_t end = line.size() - 1;
    while (end > 0 && (static_cast<unsigned char>(line[end]) & 0xC0U) == 0x80U) --end;
    line.resize(end);
  } while (!line.empty() && bytes_of(line) + kMark.size() > bytes);
  return line.append(kMark);
}

}  // namespace

// Each gap is a little longer than the service asks, which leaves room for a test from `headcount doctor`.
ChatLimits ChatLimits::of(Webhook::Format format) {
  switch (format) {
    case Webhook::Format::dingtalk:
      return {3400ms, 19'000, 10min + 5s, {130101, 410100, 660026}};
    case Webhook::Format::wecom:
      return {3400ms, 2048, 1min, {45009}};
    case Webhook::Format::feishu:
      return {700ms, 19'000, 1min, {11232, 99991400}};
    default:
      return {1100ms, 4000, 1min, {}};
  }
}

ChatMessage join_notices(std::vector<Notice> waiting, std::size_t text_bytes,
                         const std::function<std::string(const Notice&)>& sentence_of) {
  const std::string more = "[headcount] More in the next message";
  const std::size_t room = text_bytes - bytes_of(more);
  ChatMessage message;
  std::size_t bytes = 0;
  for (Notice* notice : by_seriousness(waiting)) {
    const std::string line = cut_to(sentence_of(*notice), room);
    bytes += bytes_of(line);
    if (!message.notices.empty()) message.text += '\n';
    if (bytes > room) {
      message.text += more;
      break;
    }
    message.text += line;
    message.notices.push_back(std::move(*notice));
  }
  return message;
}

}  // namespace headcount::alerts
