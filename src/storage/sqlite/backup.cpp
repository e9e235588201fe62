#include "storage/sqlite/backup.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "storage/head_rows.hpp"
#include "storage/sqlite/database.hpp"
#include "storage/sqlite/integrity.hpp"
#include "storage/sqlite/schema.hpp"

namespace headcount::sqlite {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSuffixes{"", "-wal", "-shm", Watermark::kSuffix};

void sync_to_disk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (cause != 0) throw std::system_error(cause, std::generic_category(), "cannot sync " + path.string());
}

/// Not read-only, since only a connection that may write clears away the write-ahead log's files.
Connection open_existing(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw StoreError("there is no such file");
  check_not_emptied(path);
  Connection connection(fs::absolute(path), true);
  connection.keep_log(log_bytes(path) > 0);
  if (schema_version(connection, path) == 0) throw StoreError("it is empty");
  return connection;
}

/// A copy beside its destination, which goes away unless it is put in place.
class Draft {
 public:
  Draft(const fs::path& source, const fs::path& destination)
      : destination_(fs::absolute(destination)), path_(destination_.string() + ".partial-XXXXXX") {
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0)
      throw std::system_error(errno, std::generic_category(),
                              "cannot write in " + destination_.parent_path().string());
    close(descriptor);
    remover_ = std::shared_ptr<void>(nullptr, [path = path_](void*) { unlink(path.c_str()); });
    try {
      Connection original = open_existing(source);
      check_watermark(original, source);
      original.run("VACUUM INTO ?", path_);
      verify(path_);
    } catch (const std::runtime_error& error) {
      throw StoreError(fmt::format("cannot copy {}: {}", source.string(), error.what()));
    }
    sync_to_disk(path_);
  }

  std::vector<SiteHead> sites() const {
    Connection connection = open_existing(path_);
    return sql::read_heads(connection, SELECT_HEADS "ORDER BY site_id");
  }

  /// So that a service can use what root restores for it.
  void give_to_owner_of(const fs::path& other) const {
    if (struct stat facts{}; geteuid() == 0 && stat(other.c_str(), &facts) == 0 &&
                             chown(path_.c_str(), facts.st_uid, facts.st_gid) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot change the owner of " + path_);
  }

  void put_in_place() const {
    fs::rename(path_, destination_);
    sync_to_disk(destination_.parent_path());
  }

 private:
  fs::path destination_;
  std::string path_;
  std::shared_ptr<void> remover_;
};

void require_free(const fs::path& path) {
  if (fs::exists(path)) throw StoreError(path.string() + " exists already, and is not overwritten");
}

}  // namespace

void verify(const fs::path& database) {
  Connection connection = open_existing(database);
  check_everything(connection, database);
}

std::vector<SiteHead> back_up(const fs::path& database, const fs::path& copy) {
  require_free(copy);
  const Draft draft(database, copy);
  std::vector<SiteHead> sites = draft.sites();
  require_free(copy);
  draft.put_in_place();
  return sites;
}

Restored restore(const fs::path& copy, const fs::path& database, const fs::path& aside) {
  const fs::path target = fs::weakly_canonical(fs::absolute(database));
  const bool existed = fs::exists(target);
  if (existed && fs::exists(copy) && fs::equivalent(copy, target))
    throw StoreError("the backup and the database are the same file");
  OpenFile lock(nullptr, std::fclose);
  try {
    if (existed) lock = open_file(target, true);
  } catch (const StoreError& error) {
    throw StoreError(fmt::format("cannot replace {}: {}; a server must be stopped first", database.string(),
                                 error.what()));
  }
  const Draft draft(copy, target);
  draft.give_to_owner_of(existed ? target : target.parent_path());
  Restored restored{draft.sites()};
  // A log that stayed would be played into the copy.
  for (const char* suffix : kSuffixes) require_free(aside.string() + suffix);
  for (const char* suffix : kSuffixes) {
    if (!fs::exists(target.string() + suffix)) continue;
    fs::rename(target.string() + suffix, aside.string() + suffix);
    restored.replaced = true;
  }
  draft.put_in_place();
  return restored;
}

}  // namespace headcount::sqlite
