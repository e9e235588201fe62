#include "storage/sqlite/database.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <exception>
#include <filesystem>
#include <system_error>
#include <thread>
#include <tuple>

#include "counting/bytes.hpp"
#include "storage/block_rows.hpp"
#include "storage/head_rows.hpp"
#include "storage/journal.hpp"
#include "storage/sqlite/integrity.hpp"
#include "storage/sqlite/schema.hpp"
#include "storage/staged_writes.hpp"

namespace headcount::sqlite {

namespace {

/// The write-ahead log is moved into the file when it has this many pages, which is 16 MB.
constexpr int kCheckpointFrames = 4000;

/// Returns how many frames of the log are still not in the file. Readers can hold them back.
std::int64_t checkpoint_passively(Connection& connection) {
  const sql::Query outcome = connection.query("PRAGMA wal_checkpoint(PASSIVE)");
  return outcome->next() && outcome->integer(0) == 0 ? outcome->integer(1) - outcome->integer(2) : INT32_MAX;
}

/// Does most of a checkpoint beside the commits, and returns whether little is left. SQLite syncs the file
/// only when all of the log is in it, which would be while commits wait.
bool nearly_checkpoint(Connection& connection, const OpenFile& file) {
  if (checkpoint_passively(connection) > kCheckpointFrames / 4) return false;
  if (fdatasync(fileno(file.get())) != 0) throw StoreError(std::system_category().message(errno));
  return true;
}

/// So that a service can use a database that root makes in its folder. Where that is refused, root keeps it.
void give_to_owner_of(const std::filesystem::path& folder, int descriptor) {
  if (struct stat facts{}; geteuid() == 0 && stat(folder.c_str(), &facts) == 0 && facts.st_uid != 0)
    std::ignore = fchown(descriptor, facts.st_uid, facts.st_gid);
}

/// The file gets its name only once it has its tables. So an empty file is never one that a first start left
/// half made, and can be refused. If another process makes the database meanwhile, that one stands.
void create_database(std::filesystem::path path) {
  // A link may point to where the file is to be.
  for (int links = 0; links < 40 && std::filesystem::is_symlink(path); ++links)
    path = path.parent_path() / std::filesystem::read_symlink(path);
  if (log_bytes(path) > 0 && !std::filesystem::exists(path)) {
    throw DamagedData(
        fmt::format("it is gone, but its write-ahead log is there. Put it back, or delete {} to start anew",
                    file_beside(path, "-wal").string()));
  }
  std::string draft = path.string() + ".partial-XXXXXX";
  // This makes it for its owner only, as befits a file that says where named people were.
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) throw StoreError(std::system_category().message(errno));
  give_to_owner_of(path.parent_path(), descriptor);
  close(descriptor);
  const std::shared_ptr<void> remover(nullptr, [&](void*) { unlink(draft.c_str()); });
  {
    Connection connection(draft, true);
    prepare_schema(connection, draft);
  }
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) != 0 && errno != EEXIST)
    throw StoreError(std::system_category().message(errno));
}

}  // namespace

OpenFile open_file(const std::string& path, bool own) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw StoreError(std::system_category().message(errno));
  OpenFile file(fdopen(descriptor, "r+"), std::fclose);
  if (own && flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    throw StoreError(errno == EWOULDBLOCK ? "it is in use by another process"
                                          : std::system_category().message(errno));
  }
  return file;
}

Database::Database(const std::string& path, OpenAs open_as) : name_(path) {
  try {
    // Absolute, so that SQLite cannot take it for ":memory:" or a URI.
    path_ = std::filesystem::absolute(path);
    MutexLock lock(writer_mutex_);
    open(open_as);
    lock.unlock();
    if (open_as == OpenAs::owner) sql::clear_staged_writes(*this);
  } catch (const std::runtime_error& error) {
    throw StoreError(fmt::format("cannot use the database {}: {}", path, error.what()));
  }
}

Database::~Database() {
  if (watermark_ && std::uncaught_exceptions() == 0) writer_->keep_log(false);
}

void Database::open(OpenAs open_as) {
  if (!std::filesystem::exists(path_)) create_database(path_);
  check_not_emptied(path_);
  lock_ = open_file(path_, open_as == OpenAs::owner);
  writer_ = std::make_unique<Connection>(path_, true);
  writer_->keep_log(log_bytes(path_) > 0);
  writer_->script("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
  if (open_as == OpenAs::guest) writer_->wait_for_locks(std::chrono::minutes{1});
  if (schema_version(*writer_, path_) > 0) {
    // Even a guest's write would cover what is left of a damaged log.
    open_as == OpenAs::owner ? check_at_start(*writer_, path_) : check_watermark(*writer_, path_);
  }
  prepare_schema(*writer_, path_);
  // Other programs take no flock, but one that is writing shows itself here.
  writer_->script("BEGIN IMMEDIATE; ROLLBACK");
  const sql::Query mode = writer_->query("PRAGMA journal_mode = WAL");
  if (!mode->next() || mode->view(0) != "wal")
    throw StoreError("its file system does not support a write-ahead log");
  mode->next();
  writer_->script(
      "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -16000");
  // Statement journals and small sorts are not worth a file.
  writer_->script("PRAGMA temp_store = MEMORY");
  if (open_as != OpenAs::owner) return;
  if (const sql::Query row = writer_->query("SELECT identity FROM facts"); row->next())
    watermark_.emplace(path_, row->text(0));
  writer_->script("BEGIN IMMEDIATE");
  sql::flush_buffered_blocks(*writer_);
  writer_->script("COMMIT");
}

Database::Borrowed Database::read() {
  std::unique_ptr<Connection> connection;
  {
    const MutexLock lock(readers_mutex_);
    if (!idle_readers_.empty()) {
      connection = std::move(idle_readers_.back());
      idle_readers_.pop_back();
    }
  }
  if (!connection) connection = std::make_unique<Connection>(path_, false);
  connection->run("BEGIN");
  return {connection.release(), [this](sql::Connection* lent) {
            auto* used = static_cast<Connection*>(lent);
            used->abandon();
            const MutexLock lock(readers_mutex_);
            idle_readers_.emplace_back(used);
          }};
}

void Database::write(Commit commit, const std::function<void(sql::Connection&)>& work) {
  MutexLock in_line(turnstile_);
  const MutexLock lock(writer_mutex_);
  in_line.unlock();
  if (commit != commit_) {
    writer_->script(commit == Commit::synced ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    commit_ = commit;
  }
  try {
    writer_->run("BEGIN IMMEDIATE");
    work(*writer_);
    writer_->run("COMMIT");
  } catch (...) {
    writer_->abandon();
    records_.forget();
    throw;
  }
}

void Database::append_rows(sql::Connection& db, std::span<const sql::RecordRow> records) {
  records_.append(db, records, watermark_.has_value());
}

WriteLocks Database::lock_sites(std::span<const SiteKey> sites, bool /*wait_for_first*/) {
  WriteLocks locks{.connection_epoch = connection_epoch()};
  const Borrowed db = read();
  for (const SiteKey site : sites)
    std::ranges::move(sql::read_heads(*db, SELECT_HEADS "AND site = ?", site),
                      std::back_inserter(locks.heads));
  return locks;
}

void Database::file_idle_buffer() {
  const auto newest = read()->number("SELECT block FROM buffered_blocks ORDER BY block DESC LIMIT 1");
  if (std::exchange(newest_buffered_, newest) == newest && newest) sql::flush_buffered_blocks(*this);
}

void Database::checkpoint_log() {
  if (!checkpointer_) {
    checkpointer_ = std::make_unique<Connection>(path_, true);
    checkpointer_->keep_log(true);
    const MutexLock lock(writer_mutex_);
    writer_->report_log_frames(log_frames_);
  }
  // The log starts over only if the file has all of it, so commits wait for the little that they have added.
  if (log_frames_ < kCheckpointFrames || !nearly_checkpoint(*checkpointer_, lock_)) return;
  MutexLock in_line(turnstile_);
  const MutexLock lock(writer_mutex_);
  in_line.unlock();
  if (checkpoint_passively(*checkpointer_) == 0) log_frames_ = 0;
}

bool Database::log_is_long() const { return log_frames_ > 4 * kCheckpointFrames; }

void Database::note_head(std::int64_t site, std::int64_t position) {
  if (watermark_) watermark_->note(site, position);
}

void Database::wipe_log() {
  // A reader that is still in the log keeps it from being emptied. Waiting for that would hold up the writer.
  for (int tries = 0; tries < 100; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds{50})) {
    {
      Connection beside(path_, true);
      beside.keep_log(true);
      if (!nearly_checkpoint(beside, lock_)) continue;
    }
    const MutexLock lock(writer_mutex_);
    const std::shared_ptr<Connection> restore(
        writer_.get(), [](Connection* writer) { writer->wait_for_locks(Connection::kUsualTimeout); });
    writer_->wait_for_locks(std::chrono::milliseconds{20});
    if (writer_->number("PRAGMA wal_checkpoint(TRUNCATE)") != 0) continue;
    log_frames_ = 0;
    return;
  }
  throw StoreError("a long query or a backup keeps deleted data in the write-ahead log for now");
}

}  // namespace headcount::sqlite
