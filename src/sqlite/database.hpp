#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "sqlite/connection.hpp"

namespace headcount::sqlite {

/// The embedded store's one file, held by this process alone. Safe to use from any thread.
class Database {
 public:
  enum class Commit : std::uint8_t {
    synced,  ///< On disk when write returns.
    lazy,    ///< Atomic, but a power cut may lose it until the next synced commit.
  };

  /// A connection that sees the file as it stood at its first read, until it is let go.
  using Reader = std::unique_ptr<Connection, std::function<void(Connection*)>>;

  /// Makes the file if there is none. Throws StoreError, with the file's name, for one that is in use,
  /// foreign, damaged or from a newer version; such a file is left as it was.
  explicit Database(const std::string& path);

  Reader read();

  /// Runs `work` in a transaction, which is rolled back if it throws.
  void write(Commit commit, const std::function<void(Connection&)>& work);

 private:
  void open();

  std::string path_;
  /// Closing any descriptor of the file drops SQLite's own locks on it, so this one is closed last.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};

  std::mutex writer_mutex_;
  std::unique_ptr<Connection> writer_;
  Commit commit_ = Commit::synced;

  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_;
};

}  // namespace headcount::sqlite
