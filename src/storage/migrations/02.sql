ALTER TABLE facts ADD COLUMN clock_history BLOB;
ALTER TABLE sites RENAME COLUMN erased TO rewritten;
ALTER TABLE sites ADD COLUMN secret TEXT NOT NULL DEFAULT '';
-- sqlite: UPDATE sites SET secret = lower(hex(randomblob(16)));
-- postgres: UPDATE sites SET secret = replace(gen_random_uuid()::text, '-', '');
ALTER TABLE rejections ADD COLUMN held_device TEXT NOT NULL DEFAULT '';
CREATE INDEX held_rejections ON rejections (site, held_device) WHERE held_device <> '';
ALTER TABLE alerts ADD COLUMN acknowledged INTEGER;
ALTER TABLE alerts ADD COLUMN acknowledged_by TEXT NOT NULL DEFAULT '';
ALTER TABLE musters ADD COLUMN reopened INTEGER;

CREATE TABLE time_zones (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  number INTEGER NOT NULL,
  name TEXT NOT NULL,
  PRIMARY KEY (site, number)
) STRICT;

CREATE TABLE device_clocks (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  device_id TEXT NOT NULL,
  latest INTEGER NOT NULL,
  PRIMARY KEY (site, device_id)
) STRICT;
INSERT INTO device_clocks
SELECT site, device_id, last_contact + clock_skew FROM devices WHERE clock_skew IS NOT NULL AND accepted > 0;

CREATE TABLE voids (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  id INTEGER NOT NULL,
  time INTEGER NOT NULL,
  actor TEXT NOT NULL,
  selector TEXT NOT NULL,
  trace_id TEXT NOT NULL,
  events INTEGER NOT NULL,
  starts INTEGER NOT NULL,
  ends INTEGER NOT NULL,
  PRIMARY KEY (site, id)
) STRICT;
CREATE INDEX voids_by_trace ON voids (site, trace_id, id);

CREATE TABLE uploads (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  time INTEGER NOT NULL,
  actor TEXT NOT NULL,
  trace_id TEXT NOT NULL,
  name TEXT NOT NULL,
  rows_digest TEXT NOT NULL,
  events_digest TEXT NOT NULL,
  supersedes INTEGER NOT NULL,
  events INTEGER NOT NULL,
  UNIQUE (site, trace_id)
) STRICT;
CREATE INDEX uploads_by_site ON uploads (site, id);

CREATE TABLE tombstones (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  hash TEXT NOT NULL,
  starts INTEGER NOT NULL,
  ends INTEGER NOT NULL,
  watched_until INTEGER NOT NULL,
  alias TEXT NOT NULL,
  salt TEXT NOT NULL,
  expires INTEGER NOT NULL
) STRICT;
CREATE INDEX tombstones_by_hash ON tombstones (site, hash);

-- storage/rulebook_rows.hpp explains this one.
CREATE TABLE roster_history (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  person_id TEXT NOT NULL,
  left_at INTEGER NOT NULL,
  member TEXT NOT NULL,
  PRIMARY KEY (site, person_id)
) STRICT;

CREATE TABLE former_ids (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  person_hash TEXT NOT NULL,
  id_hash TEXT NOT NULL,
  time INTEGER NOT NULL,
  PRIMARY KEY (site, person_hash, id_hash)
) STRICT;

CREATE TABLE source_cursors (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  name TEXT NOT NULL,
  epoch INTEGER NOT NULL,
  state BLOB NOT NULL,
  PRIMARY KEY (site, name)
) STRICT;
-- postgres: ALTER TABLE source_cursors ALTER state SET STORAGE EXTERNAL;

-- storage/block_rows.hpp explains the buffer.
CREATE TABLE buffered_blocks (
  block INTEGER PRIMARY KEY,
  site INTEGER NOT NULL,
  position INTEGER NOT NULL,
  minute INTEGER NOT NULL,
  kinds INTEGER NOT NULL,
  events INTEGER NOT NULL,
  clock INTEGER NOT NULL,
  mark INTEGER NOT NULL,
  bytes BLOB NOT NULL
) STRICT;

-- storage/staged_writes.hpp explains these.
CREATE TABLE staged_writes (
  id INTEGER PRIMARY KEY,
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  position INTEGER NOT NULL,
  bytes BLOB NOT NULL
) STRICT;
CREATE INDEX staged_writes_by_site ON staged_writes (site, position, id);

-- See Slice in storage/history_store.hpp. The second default is the time that stands for never.
ALTER TABLE slices ADD COLUMN revised_until INTEGER NOT NULL DEFAULT -2208988800000000;
ALTER TABLE slices ADD COLUMN revise_at INTEGER NOT NULL DEFAULT 221845392000000000;
CREATE INDEX provisional_slices ON slices (site, ends) WHERE revise_at < 221845392000000000;
CREATE TABLE hindsights (
  slice INTEGER PRIMARY KEY REFERENCES slices ON DELETE CASCADE,
  bytes BLOB NOT NULL
) STRICT;

-- Format 1 stored the default of `reset` like a choice. A server decides for each such site when it starts.
ALTER TABLE sites ADD COLUMN old_defaults INTEGER NOT NULL DEFAULT 0;
UPDATE sites SET old_defaults = 1;

-- A deleted site's rows go a few at a time. Checking each new block's site would cost as much as storing the block.
ALTER TABLE sites ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;
-- postgres: ALTER TABLE blocks DROP CONSTRAINT blocks_site_fkey;

ALTER TABLE facts DROP COLUMN device_batch;
-- postgres: DROP FUNCTION announce_member CASCADE;

-- A `day` is a local date, as days since 1970. With `class_id` it names a lesson.
CREATE TABLE former_classes (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  class_id TEXT NOT NULL,
  until INTEGER NOT NULL,
  settings TEXT NOT NULL,
  PRIMARY KEY (site, class_id, until)
) STRICT;

CREATE TABLE lesson_changes (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  day INTEGER NOT NULL,
  class_id TEXT NOT NULL,
  cancelled INTEGER NOT NULL,
  new_day INTEGER,
  starts INTEGER,
  ends INTEGER,
  zone_id TEXT NOT NULL,
  PRIMARY KEY (site, day, class_id)
) STRICT;
CREATE INDEX moved_lessons ON lesson_changes (site, new_day) WHERE new_day IS NOT NULL;

CREATE TABLE lesson_swipes (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  day INTEGER NOT NULL,
  class_id TEXT NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (site, day, class_id)
) STRICT;

CREATE TABLE marks (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  day INTEGER NOT NULL,
  class_id TEXT NOT NULL,
  person_id TEXT NOT NULL,
  status INTEGER,
  code TEXT NOT NULL,
  note TEXT NOT NULL,
  time INTEGER,
  marked_by TEXT NOT NULL,
  marked_at INTEGER NOT NULL,
  PRIMARY KEY (site, day, class_id, person_id)
) STRICT
-- sqlite: , WITHOUT ROWID
;
CREATE INDEX marks_by_person ON marks (site, person_id);

CREATE TABLE check_ins (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  day INTEGER NOT NULL,
  class_id TEXT NOT NULL,
  person_id TEXT NOT NULL,
  time INTEGER NOT NULL,
  PRIMARY KEY (site, day, class_id, person_id)
) STRICT
-- sqlite: , WITHOUT ROWID
;
CREATE INDEX check_ins_by_person ON check_ins (site, person_id);

CREATE TABLE phones (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  person_id TEXT NOT NULL,
  hash TEXT NOT NULL,
  bound INTEGER NOT NULL,
  PRIMARY KEY (site, person_id),
  UNIQUE (site, hash)
) STRICT;

CREATE TABLE absences (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  day INTEGER NOT NULL,
  class_id TEXT NOT NULL,
  person_id TEXT NOT NULL,
  time INTEGER NOT NULL,
  PRIMARY KEY (site, day, class_id, person_id)
) STRICT;

CREATE TABLE absence_notices (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  webhook TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  day INTEGER NOT NULL,
  class_id TEXT NOT NULL,
  person_id TEXT NOT NULL,
  time INTEGER NOT NULL,
  retracted INTEGER NOT NULL,
  tries INTEGER NOT NULL,
  due INTEGER NOT NULL
) STRICT;
CREATE INDEX absence_notices_by_webhook ON absence_notices (webhook, id);
ALTER TABLE webhooks ADD COLUMN wants_absences INTEGER NOT NULL DEFAULT 0;

-- An excuse that retention or an erasure has deleted stays, unlisted and with no reason, while its lessons do.
ALTER TABLE excuses ADD COLUMN unlisted INTEGER NOT NULL DEFAULT 0;
-- The default is 1 January 1900.
ALTER TABLE sites ADD COLUMN lessons_kept_from INTEGER NOT NULL DEFAULT -25567;

-- When each chat service's bot may next be sent a message. `webhook` is the last one that sent it any.
CREATE TABLE chat_bots (
  bot TEXT PRIMARY KEY,
  webhook TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  next_turn INTEGER NOT NULL
) STRICT;

-- storage/feeds.hpp explains these four.
CREATE TABLE feeds (
  site INTEGER PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
  revision INTEGER NOT NULL,
  first_chunk INTEGER NOT NULL,
  next_chunk INTEGER NOT NULL,
  position INTEGER NOT NULL,
  clock INTEGER NOT NULL
) STRICT;

CREATE TABLE feed_chunks (
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  chunk INTEGER NOT NULL,
  tag INTEGER NOT NULL,
  clock INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (site, chunk)
) STRICT;

CREATE TABLE feed_checkpoints (
  site INTEGER PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
  bytes BLOB NOT NULL
) STRICT;

CREATE TABLE feed_deliveries (
  webhook TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
  delivered TEXT NOT NULL,
  batch INTEGER NOT NULL,
  tries INTEGER NOT NULL,
  due INTEGER NOT NULL,
  PRIMARY KEY (webhook, site)
) STRICT;

-- storage/punch_cursors.hpp explains this one.
CREATE TABLE punch_cursors (
  site INTEGER PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
  position INTEGER NOT NULL
) STRICT;

-- storage/lease_store.hpp explains these two.
CREATE TABLE leased_sites (
  site INTEGER PRIMARY KEY REFERENCES sites ON DELETE CASCADE
) STRICT;

CREATE TABLE nodes (
  node INTEGER PRIMARY KEY,
  seen INTEGER NOT NULL
) STRICT;
