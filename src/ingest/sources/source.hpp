#pragma once

#include <optional>
#include <string>
#include <thread>

#include "base/mutex.hpp"
#include "base/thread.hpp"
#include "ingest/intake/intake.hpp"
#include "ingest/sources/cursor.hpp"

namespace headcount::sources {

struct Status {
  enum class State : std::uint8_t {
    connecting,
    running,
    waiting,   ///< Waiting for the journal, the site or the profile.
    retrying,  ///< Trying to reach the broker again.
    standby,   ///< Another node reads the source.
  };

  State state = State::connecting;
  std::string error;
  std::string warning;  ///< See Consumer::warning. It is that of the latest connection.
  std::optional<std::int64_t> lag;
  // The totals since this process started.
  std::int64_t messages = 0, accepted = 0, duplicates = 0, rejected = 0;
  std::optional<Instant> last_message;
};

std::string_view name_of(Status::State state);

/// Moves one broker's messages into a site for as long as it lives: read a batch, commit it, acknowledge it.
/// With one batch at a time, it is never faster than the journal.
///
/// A broker may drop a message that it has delivered too often. So a source that holds a batch does not
/// connect again before that batch is committed, and a source of AMQP takes no message before a write has
/// succeeded.
class Source {
 public:
  /// `intake`, `sites` and `cursors` must outlive the source. `node` is passed to `consume`.
  Source(Address address, Intake& intake, Sites& sites, const SourceCursors& cursors, std::string node);

  const Address& address() const { return address_; }
  Status status() const;
  /// Requests a stop without waiting, so that several sources can finish their last batches together.
  void ask_to_stop() { thread_.request_stop(); }

 private:
  /// The state of one connection to the broker.
  struct Session {
    std::shared_ptr<void> claim;
    std::optional<Cursor> cursor;        ///< Only for a broker that needs one.
    std::unique_ptr<Consumer> consumer;  ///< Null once the connection is lost or given up.
    bool probing = false;  ///< The `probe` of Consumer::resume, until the first acknowledgement.
  };
  struct Batch {
    std::vector<Message> unidentified;  ///< These become deliveries once the cursor is acquired.
    std::vector<Delivery> deliveries;
  };

  void run(const std::stop_token& stop);
  /// Claims the source for this node. Returns null if another node has it.
  std::shared_ptr<void> claim() const;
  /// False if the session must not read, because no commit could succeed.
  bool connect(Session& session);
  Result<void> acquire_cursor(Cursor& cursor);
  void drain(Session& session, const std::stop_token& stop);
  /// Commits and acknowledges. False if the session is over.
  bool settle(Session& session, std::vector<Message> messages, const std::stop_token& stop);
  /// Retries until the commit succeeds. Returns nothing if the session ends, whether or not the messages were
  /// committed.
  std::optional<Receipt> commit(Session& session, std::vector<Message> messages, const std::stop_token& stop);
  Result<Receipt> try_commit(Session& session, Batch& batch);
  /// Keeps the connection alive while commits fail, or gives it up.
  void hold_connection(Session& session, Steady::duration failing_for);
  /// Updates the status from the broker, and returns the lag.
  std::optional<std::int64_t> measure(Consumer& consumer);
  void set_warning(const std::string& warning);
  void set_lag(std::optional<std::int64_t> lag);
  Origin origin() const { return {address_.name(), address_.option("profile")}; }
  std::string no_site() const;
  void set_state(Status::State state, std::string_view error = "");

  const Address address_;
  Intake& intake_;
  Sites& sites_;
  const SourceCursors& cursors_;
  const std::string node_;

  mutable Mutex mutex_;
  Status status_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace headcount::sources
