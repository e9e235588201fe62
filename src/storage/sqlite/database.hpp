#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/mutex.hpp"
#include "storage/database.hpp"
#include "storage/sqlite/connection.hpp"
#include "storage/sqlite/record_writer.hpp"
#include "storage/sqlite/watermark.hpp"

namespace headcount::sqlite {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// The file must exist. If it is to `own` it, no other process can until it is closed. Throws
/// StoreError.
OpenFile open_file(const std::string& path, bool own);

/// The embedded store's one file, which one process owns. Safe to use from any thread.
class Database final : public sql::Database {
 public:
  enum class OpenAs : std::uint8_t {
    owner,
    guest,  ///< Beside any owner, and patient with it. For keys and for reading.
  };

  /// Makes the file if there is none. Throws StoreError, with the file's name, for one that is in use,
  /// foreign, damaged or from a newer version; such a file is left as it was.
  explicit Database(const std::string& path, OpenAs open_as = OpenAs::owner);
  /// An owner moves the log into the file, unless an exception ends it: that may be the refusal of a start.
  ~Database() override;

  const std::string& name() const override { return name_; }
  Borrowed read() override;
  void write(Commit commit, const std::function<void(sql::Connection&)>& work) override;

  void append_rows(sql::Connection& db, std::span<const sql::RecordRow> records) override;
  /// No other process writes to the journal, so this only reads the heads.
  WriteLocks lock_sites(std::span<const SiteKey> sites, bool wait_for_first) override;
  void file_idle_buffer() override;
  void checkpoint_log() override;
  bool log_is_long() const override;
  bool stages_writes() const override { return true; }
  void note_head(std::int64_t site, std::int64_t position) override;
  void wipe_log() override;
  void continue_numbering(sql::Connection& /*connection*/, const std::string& /*table*/,
                          const std::string& /*column*/) override {}

 private:
  void open(OpenAs open_as) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_);

  std::string name_;
  std::string path_;
  /// Closing any descriptor of the file drops SQLite's own locks on it, so this one is closed last.
  OpenFile lock_{nullptr, std::fclose};
  /// An owner's. It goes after the connections, to see whether they have left a log.
  std::optional<Watermark> watermark_;

  std::atomic<int> log_frames_ = 0;
  Mutex writer_mutex_;
  /// Threads that wait for `writer_mutex_` hold this, so that one which writes again and again lets them in.
  Mutex turnstile_;
  std::unique_ptr<Connection> writer_ ABSL_GUARDED_BY(writer_mutex_);
  Commit commit_ ABSL_GUARDED_BY(writer_mutex_) = Commit::synced;
  RecordWriter records_;                         ///< Used only within `write`.
  std::optional<std::int64_t> newest_buffered_;  ///< What `file_idle_buffer` saw last.
  std::unique_ptr<Connection> checkpointer_;
  Mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_ ABSL_GUARDED_BY(readers_mutex_);
};

}  // namespace headcount::sqlite
