#include "formats/files/tables.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "formats/files/json_table.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/files/xls_table.hpp"
#include "formats/files/xlsx_table.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

using Chunk = std::array<char, std::size_t{64} << 10>;

tl::unexpected<Problem> too_large() {
  return refuse("too_large", fmt::format("it is larger than {} GiB; split it", kMaxFileBytes >> 30));
}

Result<std::vector<Table>> read_text(std::string_view text, const KnownName& known) {
  if (const std::string opening = folded(trimmed(text.substr(0, kMaxNameBytes)));
      opening.starts_with('<') && holds_any(opening, "<html <table <!doctype <?xml <meta <style")) {
    return refuse(
        "bad_file",
        "it is a web page or XML, whatever its name; open it in a spreadsheet and save it as xlsx or CSV");
  }
  Result<Table> table = looks_like_json(text) ? read_json_table(text) : read_csv_table(text, known);
  if (!table) return refuse(table.error());
  std::vector<Table> tables;
  tables.push_back(*std::move(table));
  return tables;
}

Result<std::vector<Table>> read_any(std::string_view bytes, const std::string& encoding,
                                    const KnownName& known) {
  if (bytes.empty()) return {};
  if (bytes.size() > kMaxFileBytes) return too_large();
  if (is_zip(bytes)) return read_xlsx_tables(bytes);
  if (is_xls(bytes)) return read_xls_tables(bytes);
  if (bytes.starts_with("\x1F\x8B")) {
    return refuse("bad_file", "it is compressed; unpack it, or pipe it through zcat and give - as the file");
  }
  return decode_text(bytes, encoding).and_then([&](const std::string& text) {
    return read_text(text, known);
  });
}

}  // namespace

Result<std::string> decode_text(std::string_view bytes, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) || encoding.empty()) {
    return refuse("bad_flag", fmt::format("--encoding {} is not known; try gbk, big5, windows-1252 or utf-16",
                                          in_quotes(encoding)));
  }
  std::string text;
  text.reserve(bytes.size());
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  Chunk chunk;
  const char* next = bytes.data();
  do {
    status = U_ZERO_ERROR;
    char* end = chunk.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &end, chunk.data() + chunk.size(), &next,
                   bytes.data() + bytes.size(), pivot.data(), &pivot_read, &pivot_written,
                   pivot.data() + pivot.size(), /*reset=*/false, /*flush=*/true, &status);
    text.append(chunk.data(), end);
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (U_SUCCESS(status)) return text;
  return refuse(
      "bad_encoding",
      fmt::format("line {} is not {} text; name the file's encoding, as in --encoding gbk, "
                  "--encoding windows-1252 or, for Teams and Webex, --encoding utf-16",
                  std::ranges::count(bytes.substr(0, next - bytes.data()), '\n') + 1, printable(encoding)));
}

Result<std::string> load_file(const std::string& path) {
  const auto failure = [] { return refuse("unreadable", std::generic_category().message(errno)); };
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin
                                                                     : std::fopen(path.c_str(), "rb"));
  struct stat facts{};
  if (!file || fstat(fileno(file.get()), &facts) != 0) return failure();
  if (static_cast<std::size_t>(facts.st_size) > kMaxFileBytes) return too_large();
  std::string bytes;
  bytes.reserve(facts.st_size);
  Chunk chunk;
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    if (bytes.size() + size > kMaxFileBytes) return too_large();
    bytes.append(chunk.data(), size);
  }
  if (std::ferror(file.get())) return failure();
  return bytes;
}

Result<std::vector<Table>> read_tables(std::string_view bytes, const std::string& encoding,
                                       const KnownName& known) {
  Result<std::vector<Table>> tables = read_any(bytes, encoding, known);
  if (!tables) return tables;
  std::erase_if(*tables, [](const Table& table) { return table.size() == 0; });
  if (tables->empty()) return refuse("empty_file", "it is empty");
  return tables;
}

}  // namespace headcount::files
