#pragma once

// Every implementation of a store is listed here, and so runs that store's whole contract suite.

#include <gtest/gtest.h>

#include <optional>

#include "live/memory_store.hpp"
#include "sqlite/stores.hpp"
#include "support/scratch.hpp"

namespace headcount {

class OnSqlite {
 public:
  OnSqlite() { reopen(); }

  /// As a new process would find it.
  void reopen() {
    database_.emplace(scratch_.file("headcount.db"));
    journal = sqlite::journal_in(*database_);
    history = sqlite::history_in(*database_);
    checkpoints = sqlite::checkpoints_in(*database_);
    logbook = sqlite::logbook_in(*database_);
  }

  std::unique_ptr<Journal> journal;
  std::unique_ptr<HistoryStore> history;
  std::unique_ptr<Checkpoints> checkpoints;
  std::unique_ptr<Logbook> logbook;

 private:
  Scratch scratch_;
  std::optional<sqlite::Database> database_;
};

struct InMemory {
  MemoryStore live;
};

using Databases = testing::Types<OnSqlite>;
using LiveStores = testing::Types<InMemory>;

}  // namespace headcount
