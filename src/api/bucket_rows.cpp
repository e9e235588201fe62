#include "api/bucket_rows.hpp"

#include <algorithm>

#include "formats/figures_json.hpp"

namespace headcount {

json::object bucket_row(const Bucket& bucket, const Rulebook& rulebook, json::storage_ptr storage) {
  json::object row = to_json(bucket, rulebook.timezone(), std::move(storage));
  const auto name_in = [&](const auto& table) {
    const auto found = table.find(bucket.subject.id);
    return found == table.end() ? std::string_view{} : std::string_view{found->second.name};
  };
  const SiteSettings& settings = rulebook.settings();
  row["name"] = text_or_null(bucket.subject.door         ? name_in(settings.devices)
                             : bucket.subject.id.empty() ? settings.name
                                                         : name_in(settings.zones));
  return row;
}

std::vector<std::string> bucket_columns(const Subject& subject, const Rulebook& rulebook) {
  std::vector<std::string> columns;
  for (const auto& field : bucket_row({subject, {kMinTime, kNever}}, rulebook))
    columns.emplace_back(field.key());
  // Spreadsheets that read these tables find `name` where it has always been.
  const auto newer = std::ranges::find(columns, "coverage");
  if (newer != columns.end()) std::rotate(newer, columns.end() - 1, columns.end());

  return columns;
}

}  // namespace headcount
