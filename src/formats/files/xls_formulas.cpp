// An xls file is a small file system of sectors (MS-CFB). Its stream "Workbook" is a run of records, each
// with a type and a length of two bytes (MS-XLS). A formula's record begins like a number's: row, column,
// format, value.

#include "formats/files/xls_formulas.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace headcount::files {
namespace {

using namespace std::string_view_literals;

/// Reads a little-endian number. Past the end, it is all ones, which also ends a chain of sectors.
std::uint32_t number_at(std::string_view bytes, std::size_t at, std::size_t size) {
  if (at > bytes.size() || size > bytes.size() - at) return UINT32_MAX;
  std::uint32_t number = 0;
  while (size-- > 0) number = number << 8 | static_cast<unsigned char>(bytes[at + size]);
  return number;
}

std::string two_bytes(std::size_t number) {
  return {static_cast<char>(number), static_cast<char>(number >> 8)};
}

/// Bytes that lie in sectors all over a file.
struct Scattered {
  std::string bytes;
  std::vector<std::size_t> offsets;
  std::size_t sector_bytes = 0;

  void write_back(std::string& file) const {
    for (std::size_t at = 0; at < offsets.size(); ++at)
      bytes.copy(&file[offsets[at]], std::min(sector_bytes, bytes.size() - at * sector_bytes),
                 at * sector_bytes);
  }
};

/// Follows a chain through `table`, in which each sector has the number of the next. Sector 0 is at `base`.
Scattered chain_of(std::string_view file, std::string_view table, std::uint32_t sector,
                   std::size_t sector_bytes, std::size_t base) {
  Scattered chain{.sector_bytes = sector_bytes};
  for (; base + sector * sector_bytes < file.size() && chain.bytes.size() < file.size() &&
         chain.bytes.size() % sector_bytes == 0;
       sector = number_at(table, std::size_t{4} * sector, 4)) {
    chain.offsets.push_back(base + sector * sector_bytes);
    chain.bytes += file.substr(chain.offsets.back(), sector_bytes);
  }
  return chain;
}

std::string allocation_table(std::string_view file, std::size_t sector_bytes) {
  // The header lists the table's first sectors, and a chain of further sectors lists the rest.
  std::string list(file.substr(76, 436));
  for (std::size_t at = (number_at(file, 68, 4) + std::size_t{1}) * sector_bytes;
       at < file.size() && list.size() < file.size();
       at = (number_at(file, at + sector_bytes - 4, 4) + std::size_t{1}) * sector_bytes)
    list += file.substr(at, sector_bytes - 4);
  std::string table;
  for (std::size_t entry = 0; entry < list.size() && table.size() < file.size(); entry += 4) {
    if (const std::size_t at = (number_at(list, entry, 4) + std::size_t{1}) * sector_bytes; at < file.size())
      table += file.substr(at, sector_bytes);
  }
  return table;
}

void replace_in_records(std::string& stream) {
  constexpr std::uint32_t kFormula = 0x006, kNumber = 0x203, kLabel = 0x204, kString = 0x207,
                          kUnused = 0x7FFF;
  constexpr std::size_t kHead = 4, kCell = 6, kValue = 8, kLeastFormula = 22;
  const bool wide_text = number_at(stream, kHead, 2) == 0x600;
  const auto end_of = [&](std::size_t record) { return record + kHead + number_at(stream, record + 2, 2); };
  for (std::size_t at = 0; at + kHead <= stream.size() && end_of(at) <= stream.size(); at = end_of(at)) {
    std::size_t end = end_of(at);
    if (number_at(stream, at, 2) != kFormula || end - at < kHead + kLeastFormula) continue;
    const std::size_t value = at + kHead + kCell;
    if (number_at(stream, value + kValue - 2, 2) != 0xFFFF) {
      stream.replace(at, 2, two_bytes(kNumber));
      continue;
    }
    // Not a number: text in a record of its own, a truth value, an error, or empty text.
    const char kind = stream[value];
    const std::string_view word = kind == 1   ? (stream[value + 2] != 0 ? "TRUE" : "FALSE")
                                  : kind == 2 ? "#VALUE!"
                                              : "";
    std::string text = two_bytes(word.size()).append(wide_text ? 1 : 0, '\0').append(word);
    if (kind == 0) {
      // A record that defines a shared formula may stand between the two.
      const std::size_t found =
          number_at(stream, end, 2) == kString || end + kHead > stream.size() ? end : end_of(end);
      if (number_at(stream, found, 2) != kString || end_of(found) > stream.size() ||
          end_of(found) - at > UINT16_MAX)
        continue;
      end = end_of(found);
      text = stream.substr(found + kHead, end - found - kHead);
    }
    // FreeXL refuses a label with no text, and takes a formula for an empty cell.
    if (number_at(text, 0, 2) == 0) continue;
    std::string label =
        two_bytes(kLabel) + two_bytes(kCell + text.size()) + stream.substr(at + kHead, kCell) + text;
    if (label.size() + kHead > end - at) continue;
    label += two_bytes(kUnused) + two_bytes(end - at - label.size() - kHead);
    stream.replace(at, label.size(), label);
  }
}

}  // namespace

void replace_xls_formulas(std::string& file) {
  constexpr std::size_t kHeaderBytes = 512, kEntryBytes = 128, kSmallSectorBytes = 64;
  const std::uint32_t shift = number_at(file, 30, 2);
  if (!file.starts_with("\xD0\xCF\x11\xE0") || file.size() < kHeaderBytes || (shift != 9 && shift != 12))
    return;
  const std::size_t sector_bytes = std::size_t{1} << shift;
  const std::string table = allocation_table(file, sector_bytes);
  const auto chain_from = [&](std::uint32_t sector) {
    return chain_of(file, table, sector, sector_bytes, sector_bytes);
  };
  const std::string directory = chain_from(number_at(file, 48, 4)).bytes;
  for (std::size_t at = 0; at + kEntryBytes <= directory.size(); at += kEntryBytes) {
    const std::string_view entry = std::string_view(directory).substr(at, kEntryBytes);
    if (!entry.starts_with("W\0o\0r\0k\0b\0o\0o\0k\0\0"sv) && !entry.starts_with("B\0o\0o\0k\0\0"sv))
      continue;
    // A short stream lies in small sectors within the stream of the directory's first entry.
    const bool small = number_at(entry, 120, 4) < number_at(file, 56, 4);
    Scattered outer = chain_from(number_at(small ? directory : entry, 116, 4));
    if (small) {
      Scattered inner = chain_of(outer.bytes, chain_from(number_at(file, 60, 4)).bytes,
                                 number_at(entry, 116, 4), kSmallSectorBytes, 0);
      replace_in_records(inner.bytes);
      inner.write_back(outer.bytes);
    } else {
      replace_in_records(outer.bytes);
    }
    return outer.write_back(file);
  }
}

}  // namespace headcount::files
