#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "counting/event.hpp"
#include "counting/pseudonym.hpp"
#include "counting/register.hpp"
#include "counting/rulebook.hpp"

namespace headcount {

/// A site's permanent identifier. A site that is deleted and created again gets a new key.
using SiteKey = std::int64_t;

/// A record's place in its site's log. It is also the site's version.
using Position = std::int64_t;

/// Tells apart two logs that reach one position by different records, as after a restore from a backup. It is
/// the sum of checksum_of all their events, and of a random number for each recount. A server without Redis
/// adds nothing.
using LogChecksum = std::uint64_t;

inline LogChecksum checksum_of(std::span<const Event> events) {
  LogChecksum sum = 0;
  for (const Event& event : events) sum += fingerprint_of(event).first;
  return sum;
}

/// The unit by which the journal finds events in time.
using Minute = std::chrono::sys_time<std::chrono::minutes>;
inline Minute minute_of(Instant time) { return std::chrono::floor<std::chrono::minutes>(time); }

/// Selects a page of entries, newest first.
struct Page {
  std::int64_t before = INT64_MAX;  ///< Only entries with a lower id are selected.
  std::size_t limit = 100;
};

/// A store could not do what was asked, and did none of it. A later try may succeed.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The one StoreError after which the work may have been done: the connection broke during a commit.
class CommitUnknown : public StoreError {
 public:
  using StoreError::StoreError;
};

/// A concurrent change got in the way. A retry on the site's current state may succeed.
class Conflict : public StoreError {
 public:
  using StoreError::StoreError;
};

class SiteTaken : public StoreError {
 public:
  using StoreError::StoreError;
};

struct Rewrite;

/// A site as of one position in its log.
struct SiteHead {
  SiteKey key = 0;
  std::string id;
  SharedRulebook rulebook;
  Position position = 0;
  Instant clock = kMinTime;  ///< The server's time at that record. Only a recount takes it back.
  std::int64_t events = 0;   ///< How many events the log has taken.
  Position rules = 0;        ///< The position of the last record that changed the rulebook.
  LogChecksum checksum = 0;
  Instant kept_from = kMinTime;  ///< Earlier events are deleted, and only their figures remain in history.
  Position rewritten = 0;        ///< The position of the last record that changed stored events.
  /// If set, the journal shows its events as this rewrite will leave them, so that the site can be recounted
  /// before the rewrite is stored. The rewrite must not change any event's time.
  const Rewrite* pending_rewrite = nullptr;

  /// Whether the journal has lost records that it had at `earlier`.
  bool contradicts(const SiteHead& earlier) const {
    return position < earlier.position || rules < earlier.rules ||
           (position == earlier.position && checksum != earlier.checksum);
  }
};

/// Kinds of event that the journal can look for without reading the others.
enum class Among : std::uint8_t {
  all,
  people,       ///< Passes and roll calls.
  sensors,      ///< Crossings, totals and counts.
  stamped_ids,  ///< Events with the server's time and an identity of their own.
  corrections,  ///< Roll calls, and counts that name no device.
  voided,
};

struct Scan {
  Window window;
  Among among = Among::all;
  /// A hint that only events with this id in some field matter. The scan may still visit other events.
  std::string mentioning;
  bool with_voided = false;
};

/// Time passed, and a stay or a sensor count ran out.
struct Tick {};

/// Changes stored events. `edit` gets each event that the scan finds once, and returns whether it changed it.
struct Rewrite {
  Scan scan;
  std::function<bool(Event&)> edit;
};

struct SettingsChange {
  Instant from;  ///< The start of the epoch that these settings now have; later epochs are gone.
  SiteSettings settings;
  std::vector<std::string> time_zones;  ///< The rulebook's time zone names, if it has any.
  std::optional<Rewrite> reversal;  ///< Reverses the stored passes of devices that were mounted backwards.
  FormerClasses former_classes;     ///< Only the entries that change.
};

/// A name or a card that a member used to have. It lets an erasure find the events that contain it.
struct FormerId {
  std::string person_hash, id_hash;
};

struct RosterChange {
  std::vector<Member> put;           ///< Leavers too.
  std::vector<std::string> removed;  ///< These leave no record.
  /// The ids of the RosterEdits that the change adopts. If empty, the change overrules any edits of its
  /// people.
  std::vector<std::int64_t> adopts;
  std::vector<FormerId> former_ids;
};

/// A row of the roster was changed in the database itself. It counts once a RosterChange adopts it.
struct RosterEdit {
  std::int64_t id = 0;
  SiteKey site = 0;
  std::string person_id;
  std::string member;  ///< As JSON, not yet checked. Empty if the row was deleted.
};

/// Gives up the events before this period start. History must be settled until then, and have a slice that
/// ends there, because history becomes the only copy of that snapshot and of the earlier figures.
struct Truncation {
  Instant before;
  std::vector<LessonSwipes> lessons;  ///< What those events say of lessons, which is kept.
};

/// Rewrites the log and history under a pseudonym, and takes its person off the roster.
struct Erasure {
  Pseudonym pseudonym;
  std::vector<Minute> minutes;            ///< The minutes of the person's events, ascending, each once.
  std::vector<std::string> unused_cards;  ///< The cards that no event names afterwards.
  std::vector<Tombstone> tombstones;
  /// A leaver with the alias as their id, who takes the person's place in past lessons.
  std::optional<Member> stand_in;
};

/// Takes events back. They stay in the journal, marked with the void's id, and count for nothing.
struct Void {
  std::int64_t id = 0;  ///< The position of the void's record.
  Instant time;
  std::string actor;     ///< A key's name; empty if there was none.
  std::string selector;  ///< JSON that says which events were meant.
  std::string trace_id;  ///< Set if it took back a whole trace.
  std::int64_t events = 0;
  Window span;  ///< From its first event to just after its last.

  bool operator==(const Void&) const = default;
};

/// Makes a void, or undoes one.
struct Voiding {
  Void entry;
  bool undone = false;
  Rewrite rewrite;
};

/// Moves stored events to the times at which they really happened.
struct EventEdit {
  Rewrite rewrite;
};

/// Brings a site back after the server's clock was wrongly ahead. Whatever was dated in that future is dated
/// to the record's clock.
struct ClockRollback {
  Rewrite rewrite;
  /// Set if the settings were changed in a period that is still to come.
  std::optional<SettingsChange> settings;
  /// Set if retention gave up time that is still to come. It is an earlier slice's end, with nobody inside.
  std::optional<Snapshot> kept_from;
  std::vector<Member> leavers;  ///< Those who left the roster in that future, with their dates corrected.
};

/// Who changed what. It never names a person who is counted, so it outlasts their erasure.
struct AuditEntry {
  static constexpr std::string_view kCorrection = "correction";
  static constexpr std::string_view kBackDated = "back_dated";

  std::int64_t id = 0;  ///< Given by the store; later ones have higher ids.
  Instant time;
  std::string site_id;  ///< Empty for the whole server. An entry is kept when its site is deleted.
  std::string actor;    ///< A key's name; empty if there was none.
  std::string action;
  std::string detail = "{}";  ///< JSON.
};

/// How far a source has read its broker. See storage/source_cursors.hpp.
struct SourceCursor {
  std::string name;
  std::int64_t epoch = 0;  ///< The fencing token: how often a reader has acquired this cursor.
  std::string state;       ///< Only the source reads these bytes. They hold no payload and name no person.
};

/// One entry of a site's log.
struct Record {
  using Body = std::variant<Tick, std::vector<Event>, SettingsChange, RosterChange, Truncation, Erasure,
                            TombstoneSweep, Voiding, EventEdit, ClockRollback>;

  SiteKey site = 0;
  Position position = 0;
  Instant clock;
  Body what;
  /// Set when the record changes how earlier events count: figures from this time on are void, and a live
  /// state from before the record cannot catch up.
  std::optional<Instant> recount_from;
  LogChecksum checksum = 0;       ///< The site's checksum after this record.
  Position rewritten = 0;         ///< SiteHead::rewritten after this record.
  std::vector<AuditEntry> audit;  ///< Stored in the same transaction.
  /// Stored in the same transaction. The append fails if another reader has acquired one of the cursors
  /// since.
  std::vector<SourceCursor> cursors;

  /// Returns no events unless the record is a batch of events.
  std::span<const Event> events() const {
    const auto* batch = std::get_if<std::vector<Event>>(&what);
    return batch ? std::span(*batch) : std::span<const Event>{};
  }

  template <class... Kinds>
  bool is_one_of() const {
    return (std::holds_alternative<Kinds>(what) || ...);
  }
  bool changes_rules() const {
    return is_one_of<SettingsChange, RosterChange, Erasure, TombstoneSweep, ClockRollback>();
  }
  bool rewrites() const {
    const auto* settings = std::get_if<SettingsChange>(&what);
    return is_one_of<Erasure, Voiding, EventEdit, ClockRollback>() || (settings && settings->reversal);
  }
};

/// What a run of records changed.
struct Changes {
  std::vector<Minute> minutes;  ///< The minutes of the records' events, ascending, each once.
  std::optional<Instant> recount_from;
  std::vector<Minute> sensor_minutes;      ///< Those of them with sensor events.
  std::vector<Minute> hand_count_minutes;  ///< Those with a count that names no device.
};

/// The outcome of Journal::lock. While a node holds a site's write lock, no other node appends to the site. A
/// node that falls silent loses its locks without knowing. That is safe, because an append must take the
/// site's next position.
struct WriteLocks {
  std::vector<SiteHead> heads;   ///< The heads of the sites that exist, without their rulebooks.
  std::vector<SiteKey> refused;  ///< Another node holds the locks of these sites.
  /// Changes whenever the connection to the database is made again. The journal may then be another copy,
  /// which lacks records that the last one had.
  std::int64_t connection_epoch = 0;
};

/// The source of truth: an ordered log for each site. Safe to use from any thread. Every call may throw
/// StoreError, and calls that read events may also throw DamagedData.
class Journal {
 public:
  virtual ~Journal() = default;

  /// Returns every site at its newest position.
  virtual std::vector<SiteHead> sites() = 0;
  /// Returns the site's newest head, or nothing if the site has been deleted.
  virtual std::optional<SiteHead> site(SiteKey key) = 0;
  /// Quickly returns the heads, without rulebooks, of the sites with these ids and perhaps of others. With no
  /// ids, it returns all sites.
  virtual std::vector<SiteHead> heads(std::span<const std::string> ids) = 0;

  /// Takes the write lock of each site whose lock is free. With `wait_for_first`, it waits a few hundredths
  /// of a second for the first site's lock.
  virtual WriteLocks lock(std::span<const SiteKey> sites, bool wait_for_first) = 0;
  /// Each lock must be released as often as it was taken, with the connection epoch that it was taken in.
  virtual void unlock(std::span<const SiteKey> sites, std::int64_t connection_epoch) noexcept = 0;

  /// Durable on return. If a deleted site had this id, positions continue from its last one. Throws
  /// SiteTaken.
  virtual SiteHead create_site(const std::string& id, const SiteSettings& settings, Instant clock) = 0;
  /// The site is gone on return. DataPurger::purge_deleted_site then removes its rows.
  virtual void delete_site(SiteKey site) = 0;

  /// Stores all of the records or none, and is durable on return. There is at most one record for a site,
  /// which must have the position after the site's newest. It does not look for duplicates.
  virtual void append(std::span<const Record> records) = 0;

  /// Visits the events of each record in (after, site.position] that has any, in order of position. Voided
  /// events are left out.
  virtual void read_tail(const SiteHead& site, Position after,
                         const std::function<void(Position, std::span<const Event>)>& visit) = 0;
  virtual Changes changes(const SiteHead& site, Position after) = 0;

  /// Visits the matching events up to site.position, until `visit` returns false. Minutes come in order.
  /// Within a minute, events come by position and not by time, in the same order at every call. Throws
  /// StoreError if a later truncation or rewrite may have changed the result.
  virtual void scan(const SiteHead& site, const Scan& scan,
                    const std::function<bool(const Event&)>& visit) = 0;

  /// Visits each minute that overlaps the window and has events, with their number, until `visit` returns
  /// false.
  virtual void count_minutes(const SiteHead& site, Window window,
                             const std::function<bool(Minute, std::int64_t)>& visit) = 0;

  /// The time of the earliest pass with any of these cards.
  virtual std::optional<Instant> first_swipe(SiteKey site, std::span<const std::string> cards) = 0;

  /// The latest time that a device has given an event of its own, to within a day.
  virtual std::optional<Instant> latest_time_of(SiteKey site, const std::string& device_id) = 0;

  /// Returns the pending roster edits of all sites, in order.
  virtual std::vector<RosterEdit> roster_edits() = 0;
};

}  // namespace headcount
