#pragma once

// The stores of the embedded mode, all in one Database, which must outlive them.

#include <memory>

#include "history/history_store.hpp"
#include "history/sketches.hpp"
#include "journal/journal.hpp"
#include "journal/logbook.hpp"
#include "live/live_store.hpp"
#include "sqlite/database.hpp"

namespace headcount::sqlite {

std::unique_ptr<Journal> journal_in(Database& database);
std::unique_ptr<Logbook> logbook_in(Database& database);
std::unique_ptr<Checkpoints> checkpoints_in(Database& database);
std::unique_ptr<HistoryStore> history_in(Database& database);
std::unique_ptr<SketchStore> sketches_in(Database& database);

}  // namespace headcount::sqlite
