#include "formats/files/xls_table.hpp"

#include <fmt/format.h>
#include <freexl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <memory>
#include <system_error>

#include "counting/bytes.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/files/xls_formulas.hpp"

namespace headcount::files {
namespace {

/// The child's exit status.
enum Outcome : std::uint8_t { kRead, kDamaged, kTooLarge };

using MemoryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

MemoryFile memory_file() { return {fdopen(memfd_create("xls", MFD_CLOEXEC), "w+"), std::fclose}; }
std::string path_of(const MemoryFile& file) { return fmt::format("/proc/self/fd/{}", fileno(file.get())); }

bool write_all(const MemoryFile& file, std::string_view bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fflush(file.get()) == 0;
}

std::string text_of(const FreeXL_CellValue& cell) {
  constexpr double kExactBelow = 1e15;
  if (cell.type == FREEXL_CELL_NULL) return {};
  if (cell.type == FREEXL_CELL_INT) return std::to_string(cell.value.int_value);
  if (cell.type != FREEXL_CELL_DOUBLE) return cell.value.text_value ? cell.value.text_value : "";
  const double number = cell.value.double_value;
  if (number != std::floor(number)) return fmt::format("{}", number);
  return std::abs(number) < kExactBelow ? fmt::format("{:.0f}", number) : fmt::format("{:.14E}", number);
}

/// Packs each sheet as its name, its numbers of rows and columns, and its cells.
Outcome pack_sheets(const std::string& path, std::size_t most_bytes, ByteWriter& out) {
  const void* book = nullptr;
  errno = 0;
  const int opened = freexl_open(path.c_str(), &book);
  if (opened == FREEXL_INSUFFICIENT_MEMORY || errno == ENOMEM) return kTooLarge;
  unsigned protection = 0, sheets = 0;
  if (book && freexl_get_info(book, FREEXL_BIFF_PASSWORD, &protection) == FREEXL_OK &&
      protection == FREEXL_BIFF_OBFUSCATED)
    return kDamaged;
  if (opened != FREEXL_OK || freexl_get_info(book, FREEXL_BIFF_SHEET_COUNT, &sheets) != FREEXL_OK ||
      sheets == 0)
    return kDamaged;
  for (unsigned sheet = 0; sheet < sheets; ++sheet) {
    const char* name = nullptr;
    unsigned rows = 0;
    unsigned short columns = 0;
    if (freexl_get_worksheet_name(book, sheet, &name) != FREEXL_OK ||
        freexl_select_active_worksheet(book, sheet) != FREEXL_OK ||
        freexl_worksheet_dimensions(book, &rows, &columns) != FREEXL_OK || columns > kMaxColumns)
      return kDamaged;
    out.text(name ? name : "");
    out.number(columns == 0 ? 0 : rows);
    out.number(columns);
    for (std::size_t at = 0; at < std::size_t{rows} * columns; ++at) {
      FreeXL_CellValue cell{};
      if (freexl_get_cell_value(book, at / columns, at % columns, &cell) != FREEXL_OK) return kDamaged;
      out.text(text_of(cell));
      if (out.bytes().size() + at * sizeof(std::uint32_t) > most_bytes) return kTooLarge;
    }
  }
  return kRead;
}

[[noreturn]] void run_child(const MemoryFile& workbook, const MemoryFile& cells, std::size_t file_bytes,
                            rlim_t mapped) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  for (const int fatal : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGFPE}) std::signal(fatal, SIG_DFL);
  // The parent's sockets and locks must not outlive it here.
  const auto [low, high] = std::minmax({fileno(workbook.get()), fileno(cells.get())});
  for (const auto& [first, last] :
       {std::pair(0, low - 1), std::pair(low + 1, high - 1), std::pair(high + 1, INT_MAX)}) {
    if (first <= last) close_range(first, last, 0);
  }
  alarm(10 + file_bytes / 1'000'000);
  const rlim_t most = mapped + 3 * table_limit(file_bytes) + (std::size_t{64} << 20);
  const rlimit memory{most, most}, no_core{0, 0};
  if (rlimit before{};
      getrlimit(RLIMIT_AS, &before) != 0 || (before.rlim_cur > most && setrlimit(RLIMIT_AS, &memory) != 0))
    _exit(kTooLarge);
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    ByteWriter out;
    const Outcome outcome = pack_sheets(path_of(workbook), table_limit(file_bytes), out);
    _exit(outcome == kRead && !write_all(cells, out.bytes()) ? kTooLarge : outcome);
  } catch (const std::bad_alloc&) {
    _exit(kTooLarge);
  }
}

Result<std::vector<Table>> unpack_sheets(std::string_view bytes) {
  std::vector<Table> tables;
  for (ByteReader in(bytes); !in.done();) {
    const Result<std::string> name = decode_text(in.text(), "UTF-8");
    Table& table = tables.emplace_back(Table::Format::sheet, name.value_or(""));
    const std::uint64_t rows = in.number(), columns = in.number();
    for (std::uint32_t line = 1; line <= rows; ++line) {
      for (std::uint64_t column = 0; column < columns; ++column) {
        const std::string_view cell = in.text();
        if (!std::ranges::all_of(cell, is_ascii) && !decode_text(cell, "UTF-8"))
          throw DamagedData("a cell is not text");
        table.add_cell(cell);
      }
      table.end_row(line);
    }
  }
  return tables;
}

tl::unexpected<Problem> unreadable() {
  return refuse(
      "bad_file",
      "not a readable xls workbook: it is damaged, or has a password; save it as plain xlsx or CSV");
}

}  // namespace

bool is_xls(std::string_view bytes) {
  // Before version 5 there was no container, and a file began with its first record.
  return bytes.starts_with("\xD0\xCF\x11\xE0") ||
         (bytes.size() > 4 && bytes[0] == '\t' && bytes[1] % 2 == 0 && bytes[1] >= 0 && bytes[1] <= 4 &&
          bytes[2] >= 4 && bytes[2] <= 6 && bytes[3] == 0);
}

Result<std::vector<Table>> read_xls_tables(std::string_view bytes) {
  const auto failure = [] { return refuse("unreadable", std::generic_category().message(errno)); };
  const MemoryFile workbook = memory_file(), cells = memory_file();
  std::string plain(bytes);
  replace_xls_formulas(plain);
  if (!workbook || !cells || !write_all(workbook, std::exchange(plain, {}))) return failure();
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const pid_t child = fork();
  if (child < 0) return failure();
  if (child == 0) run_child(workbook, cells, bytes.size(), pages * sysconf(_SC_PAGESIZE));
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return failure();
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == kTooLarge) {
    return refuse("too_large", fmt::format("the workbook unpacks to more than {} MiB; save it as CSV",
                                           table_limit(bytes.size()) >> 20));
  }
  if (!WIFEXITED(status) || WEXITSTATUS(status) != kRead) return unreadable();
  try {
    return load_file(path_of(cells)).and_then(unpack_sheets);
  } catch (const DamagedData&) {
    return unreadable();
  }
}

}  // namespace headcount::files
