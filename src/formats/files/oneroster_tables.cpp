#include "formats/files/oneroster_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "formats/files/limits.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/files/zip_archive.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

constexpr std::array<std::string_view, 6> kBundleFiles{"users.csv", "classes.csv",  "enrollments.csv",
                                                       "roles.csv", "manifest.csv", "academicsessions.csv"};

Result<Table> unpack_table(ZipArchive& zip, const std::string& path, const std::string& encoding) {
  std::string bytes;
  const Result<void> read = zip.read(path, [&](const ZipArchive::Next& next) -> Result<void> {
    while (true) {
      const Result<std::string_view> piece = next();
      if (!piece) return refuse(piece.error());
      if (piece->empty()) return {};
      bytes += *piece;
    }
  });
  if (!read) return refuse(read.error().code == "bad_zip" ? "bad_file" : "too_large", read.error().message);
  return decode_text(bytes, encoding)
      .map([](const std::string& text) {
        return read_csv_table(text,
                              [](std::string_view cell) { return name_key(cell).ends_with("sourcedid"); });
      })
      .map_error([&](const Problem& problem) {
        return Problem{problem.code, printable(path) + ": " + problem.message};
      });
}

}  // namespace

Result<OneRosterTables> unpack_oneroster(std::string_view bytes, const std::string& encoding) {
  if (!is_zip(bytes)) return {};
  ZipArchive zip(bytes, table_limit(bytes.size()));
  if (!zip.is_open())
    return refuse("bad_file", "the zip or xlsx workbook is cut short or damaged; save it again");
  const std::vector<std::string> paths = zip.paths();
  const auto is_csv = [](const std::string& path) { return folded(path).ends_with(".csv"); };
  if (std::ranges::count(paths, "xl/workbook.xml") > 0 || std::ranges::none_of(paths, is_csv)) return {};
  OneRosterTables tables;
  std::size_t kept = 0;
  for (const std::string& path : paths) {
    const std::string name = folded(path.substr(path.find_last_of("/\\") + 1));
    if (std::ranges::count(kBundleFiles, name) == 0) continue;
    if (tables.contains(name))
      return refuse("bad_file", fmt::format("the zip has {} twice; send one export", name));
    Result<Table> table = unpack_table(zip, path, encoding);
    if (!table) return refuse(table.error());
    kept += table->bytes();
    if (kept > zip.most_unpacked())
      return refuse("too_large", fmt::format("it unpacks to more than {} MiB", zip.most_unpacked() >> 20));
    if (table->size() > 0) tables.emplace(name, *std::move(table));
  }
  if (tables.contains("users.csv")) return tables;
  return refuse("bad_file",
                "the zip has no users.csv with rows, so it is no OneRoster export; unpack it, and send the "
                "list itself");
}

bool is_oneroster_users(const Table& table) {
  return OneRosterFile::of(table, {"sourcedId", "givenName", "familyName"}, {}).has_value();
}

bool is_oneroster_enrollments(const Table& table) {
  return OneRosterFile::of(table, {"classSourcedId", "userSourcedId"}, {}).has_value();
}

Result<OneRosterFile> OneRosterFile::of(const Table& table, std::initializer_list<std::string_view> needed,
                                        const Mapping& mapping) {
  for (std::size_t index = 0; index < std::min(table.size(), kMaxRowsAboveHeader + 1); ++index) {
    OneRosterFile file;
    const Row header = table[index];
    for (std::size_t column = 0; column < std::min(header.size(), kMaxNamedColumns); ++column)
      file.columns_.try_emplace(name_key(header[column]), column);
    if (!std::ranges::all_of(needed, [&](std::string_view name) { return file.column(name).has_value(); }))
      continue;
    return Columns::of(mapping, header).map([&](Columns columns) {
      file.section = {&table, index + 1, std::move(columns)};
      return std::move(file);
    });
  }
  return refuse("bad_file",
                fmt::format("it needs the columns {}", fmt::join(needed.begin(), needed.end(), ", ")));
}

std::optional<std::size_t> OneRosterFile::column(std::string_view name) const {
  const auto found = columns_.find(key_of(name));
  return found == columns_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view OneRosterFile::cell(const Row& row, std::string_view name) const {
  const std::optional<std::size_t> found = column(name);
  return found ? row[*found] : std::string_view{};
}

bool OneRosterFile::is_withdrawn(const Row& row) const {
  const std::string status = key_of(cell(row, "status"));
  const std::string enabled = key_of(cell(row, "enabledUser"));
  return status == "tobedeleted" || status == "inactive" || enabled == "false" || enabled == "0" ||
         enabled == "no" || enabled == "n";
}

}  // namespace headcount::files
