#pragma once

#include "storage/alerts.hpp"
#include "storage/audit.hpp"
#include "storage/checkpoints.hpp"
#include "storage/data_purger.hpp"
#include "storage/devices.hpp"
#include "storage/excuses.hpp"
#include "storage/feeds.hpp"
#include "storage/history_store.hpp"
#include "storage/keys.hpp"
#include "storage/lease_store.hpp"
#include "storage/lessons.hpp"
#include "storage/marks.hpp"
#include "storage/musters.hpp"
#include "storage/outbox.hpp"
#include "storage/punch_cursors.hpp"
#include "storage/reconciliations.hpp"
#include "storage/rejections.hpp"
#include "storage/sketch_store.hpp"
#include "storage/source_cursors.hpp"
#include "storage/swiped_cards.hpp"
#include "storage/uploads.hpp"

namespace headcount {

/// The stores that a database holds beside its journal. The database must outlive them.
struct Tables {
  sql::Database& database;
  RejectionStore rejections{database};
  UploadStore uploads{database};
  ExcuseStore excuses{database};
  LessonStore lessons{database};
  MarkStore marks{database};
  AbsenceStore absences{database};
  SwipedCards swiped_cards{database};
  ReconciliationStore reconciliations{database};
  Alerts alerts{database};
  Outbox outbox{database};
  AuditLog audit{database};
  KeyStore keys{database};
  DeviceStore devices{database};
  Musters musters{database};
  SourceCursors source_cursors{database};
  Checkpoints checkpoints{database};
  HistoryStore history{database};
  SketchStore sketches{database};
  FeedStore feeds{database};
  LeaseStore leases{database};
  PunchCursors punch_cursors{database};
  DataPurger purger{database};
};

}  // namespace headcount
