#include "formats/files/refused_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

// All of these are parts of keys.
constexpr std::string_view kOutcomeHeadings =
    "result access acces status state event outcome exception verif message description direction action "
    "type 结果 状态 事件 "
    "描述 异常 estado acess excep ergebnis ereignis zutritt meldung statut etat evenement";
constexpr std::string_view kRefusals =
    "denied accessdeny refused accesrefus badgerefus rejected invalid failed failure unauthori notauthori "
    "notallowed notpermitted "
    "nopermission "
    "unregistered notregistered unknowncard unknownuser cardexpired expiredcard 拒绝 失败 无效 无权限 未授权 "
    "未注册 非法 拒絕 "
    "失敗 無效 denegad rechazad fallid noautorizad noregistrad negad recusad naoautorizad verweigert "
    "abgelehnt abgewiesen "
    "ungultig fehlgeschlagen unberechtigt nonautoris echec";
constexpr std::string_view kYesHeadings =
    "granted accessgranted allowed authorized authorised permitted success valid isvalid";
constexpr std::string_view kNoHeadings = "denied accessdenied refused rejected invalid";

}  // namespace

RefusedRows::RefusedRows(const Section& section, const std::vector<LeaveOut>& leave_out) {
  const Columns& columns = section.columns;
  for (std::size_t column = 0; column < section.width(); ++column) {
    if (columns.filters(column)) continue;
    const std::string key = name_key(columns.header()[column]);
    const auto rule = std::ranges::find_if(
        leave_out, [&](const LeaveOut& one) { return std::ranges::count(one.headings, key) > 0; });
    if (rule != leave_out.end()) markers_.push_back({column, fmt::to_string(fmt::join(rule->values, " "))});
    if (columns.reads(column) && columns.only_column(Field::direction) != column) continue;
    if (is_among(key, kYesHeadings) &&
        std::ranges::none_of(section.sample(column), [](std::string_view cell) { return cell.size() > 5; })) {
      markers_.push_back({column, "false no n 0"});
    } else if (is_among(key, kNoHeadings)) {
      markers_.push_back({column, "true yes y 1"});
    } else if (holds_any(key, kOutcomeHeadings) &&
               !(key == name_of(Field::direction) && columns.header()[column] == key)) {
      markers_.push_back({column});
    }
  }
}

std::optional<std::size_t> RefusedRows::column_marking(const Row& row) {
  constexpr std::size_t kMostRemembered = 1000;
  for (Marker& marker : markers_) {
    const std::string_view cell = row[marker.column];
    if (cell.empty() || (marker.values.empty() && is_digit(cell.front()) && is_digit(cell.back()))) continue;
    auto found = marker.seen.find(absl::string_view(cell.data(), cell.size()));
    if (found == marker.seen.end()) {
      if (marker.seen.size() == kMostRemembered) marker.seen.clear();
      const std::string key = plain_key(cell);
      found = marker.seen
                  .emplace(cell, marker.values.empty()
                                     ? holds_any(key, kRefusals) ||
                                           is_among(key, "deny reject accessreject refuse refus fail")
                                     : is_among(key, marker.values))
                  .first;
    }
    if (found->second) return marker.column;
  }
  return std::nullopt;
}

}  // namespace headcount::files
