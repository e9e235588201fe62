#include "storage/sqlite/watermark.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "counting/bytes.hpp"
#include "storage/sqlite/record_writer.hpp"

namespace headcount::sqlite {

Watermark::Watermark(const std::filesystem::path& database, std::string identity)
    : path_(file_beside(database, kSuffix)),
      log_(file_beside(database, "-wal")),
      identity_(std::move(identity)) {}

Watermark::~Watermark() {
  if (descriptor_ >= 0) close(descriptor_);
  if (access(log_.c_str(), F_OK) != 0) unlink(path_.c_str());
}

void Watermark::note(std::int64_t site, std::int64_t position) {
  const MutexLock lock(mutex_);
  if (descriptor_ < 0)
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  // Of one length, so that each covers the last.
  const std::string line = with_checksum(fmt::format("{} {:19} {:19}\n", identity_, site, position));
  [[maybe_unused]] const ssize_t written = pwrite(descriptor_, line.data(), line.size(), 0);
}

void check_watermark(Connection& connection, const std::filesystem::path& database) {
  const std::filesystem::path path = file_beside(database, Watermark::kSuffix);
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  std::string identity;
  std::int64_t site = 0, position = 0;
  try {
    std::istringstream(std::string(checked(bytes.view()))) >> identity >> site >> position;
  } catch (const DamagedData&) {
    return;
  }
  if (last_buffered_position(connection, site) >= position) return;
  // A site's number is never given twice, so one that was given and is gone has been deleted.
  if (!connection.number("SELECT 1 FROM facts WHERE identity = ?1 AND coalesce("
                         "(SELECT position < ?3 FROM sites WHERE site = ?2), "
                         "(SELECT seq < ?2 FROM sqlite_sequence WHERE name = 'sites'), 1)",
                         identity, site, position))
    return;
  throw DamagedData(fmt::format(
      "it lacks events that were acknowledged, since {} is damaged, cut short or gone. Put that back, "
      "or restore a backup; to go on without those events, delete {}",
      file_beside(database, "-wal").string(), path.string()));
}

}  // namespace headcount::sqlite
