#include "formats/files/calendar_blocks.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

constexpr std::array<std::string_view, 3> kListProperties{"EXDATE", "RDATE", "CATEGORIES"};
constexpr std::array<std::string_view, 14> kOtherProperties{
    "UID",      "SUMMARY", "DESCRIPTION", "LOCATION",      "STATUS", "DTSTART",      "DTEND",
    "DURATION", "RRULE",   "EXRULE",      "RECURRENCE-ID", "TZID",   "TZOFFSETFROM", "TZOFFSETTO"};

class CalendarCutter {
 public:
  explicit CalendarCutter(std::string_view text) : rest_(text) {}

  Result<CalendarBlocks> cut() {
    while (!rest_.empty()) {
      const std::size_t number = lines_ + 1;
      std::string line(take_line());
      while (rest_.starts_with(' ') || rest_.starts_with('\t')) line += take_line().substr(1);
      if (auto added = add(trimmed(line), number); !added)
        return refuse(added.error().code, fmt::format("line {}: {}", number, added.error().message));
    }
    if (!open_.empty()) return refuse("bad_file", "the calendar is cut short; export it again");
    return std::move(blocks_);
  }

 private:
  std::string_view take_line() {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    while (rest_.starts_with("\r\r\n") || rest_.starts_with("\r\n")) rest_.remove_prefix(1);
    if (!rest_.empty()) rest_.remove_prefix(1);
    ++lines_;
    return line;
  }

  Result<void> add(std::string_view line, std::size_t number) {
    const std::size_t name_end = line.find_first_of(":;");
    if (name_end == std::string_view::npos) return {};
    const std::string name = absl::AsciiStrToUpper(std::string(line.substr(0, name_end)));
    if (name == "BEGIN" || name == "END") {
      const std::string kind = absl::AsciiStrToUpper(std::string(trimmed(line.substr(name_end + 1))));
      return name == "BEGIN" ? begin(kind, number) : end(kind);
    }
    const bool is_list = std::ranges::count(kListProperties, name) > 0;
    const bool is_empty = line.find(':') == line.size() - 1;
    if (!is_kept() || is_empty || (!is_list && std::ranges::count(kOtherProperties, name) == 0)) return {};
    if (line.find('\0') != std::string_view::npos) return refuse("bad_file", "it holds a NUL character");
    // libical drops the values of a list after the 500th, and copies the parameters for each value.
    constexpr std::size_t kMostValuesInLine = 500, kMostValuesInFile = 2'000'000;
    const std::size_t values = is_list ? std::ranges::count(line, ',') + 1 : 1;
    values_ += values * (std::ranges::count(line, ';') + 1);
    if (values > kMostValuesInLine)
      return refuse("too_large", fmt::format("it lists over {} values", kMostValuesInLine));
    if (values_ > kMostValuesInFile)
      return refuse("too_large", "the calendar has too many values; send a term at a time");
    return keep(name + std::string(line.substr(name_end)));
  }

  /// Whether the innermost open component is an event, a time zone or a part of a time zone.
  bool is_kept() const {
    return block_ && (open_.size() == 2 || (open_.size() == 3 && open_[1] == "VTIMEZONE"));
  }

  Result<void> keep(std::string_view line) {
    constexpr std::size_t kMostBlockBytes = std::size_t{256} << 10;
    (block_->text += line) += "\r\n";
    if (block_->text.size() <= kMostBlockBytes) return {};
    return refuse("too_large", fmt::format("the entry is longer than {} KiB", kMostBlockBytes >> 10));
  }

  Result<void> begin(const std::string& kind, std::size_t number) {
    constexpr std::size_t kDeepest = 8;
    if (open_.size() == kDeepest || (kind == "VEVENT" && open_.size() != 1) ||
        open_.empty() != (kind == "VCALENDAR"))
      return refuse("bad_file", "this BEGIN is out of place, so the calendar is damaged; export it again");
    open_.push_back(kind);
    if (open_.size() == 2 && (kind == "VEVENT" || kind == "VTIMEZONE"))
      block_ = &(kind == "VEVENT" ? blocks_.events : blocks_.time_zones).emplace_back(number);
    if (blocks_.events.size() > kMaxSingleLessons) return refuse(too_many_single_lessons());
    return is_kept() ? keep("BEGIN:" + kind) : Result<void>{};
  }

  Result<void> end(const std::string& kind) {
    if (open_.empty() || open_.back() != kind)
      return refuse("bad_file", "this END is out of place, so the calendar is damaged; export it again");
    Result<void> kept = is_kept() ? keep("END:" + kind) : Result<void>{};
    open_.pop_back();
    if (open_.size() < 2) block_ = nullptr;
    return kept;
  }

  std::string_view rest_;
  std::size_t lines_ = 0, values_ = 0;
  std::vector<std::string> open_;  ///< The components that have begun and not ended.
  CalendarBlock* block_ = nullptr;
  CalendarBlocks blocks_;
};

}  // namespace

Result<CalendarBlocks> cut_calendar(std::string_view text) { return CalendarCutter(text).cut(); }

}  // namespace headcount::files
