#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "intake/intake.hpp"
#include "sources/stand_ins.hpp"

namespace headcount::sources {

struct Status {
  enum class State : std::uint8_t {
    connecting,
    running,
    waiting,   ///< For the journal, the site or the profile.
    retrying,  ///< The broker.
    standby,   ///< Another node reads it.
  };

  State state = State::connecting;
  std::string error;
  std::optional<std::int64_t> lag;
  // Since this process started.
  std::int64_t messages = 0, accepted = 0, duplicates = 0, rejected = 0;
  std::optional<Instant> last_message;
};

std::string_view name_of(Status::State state);

/// Moves one broker's messages into a site for as long as it lives: read a batch, commit it, acknowledge it.
/// With one batch at a time, it is never faster than the journal.
class Source {
 public:
  /// `intake` and `sites` outlive it. `node` is as for `consume`.
  Source(Address address, Intake& intake, Sites& sites, std::string node);

  const Address& address() const { return address_; }
  Status status() const;
  /// Lets several finish their last batches at the same time.
  void ask_to_stop() { thread_.request_stop(); }

 private:
  void run(const std::stop_token& stop);
  /// Null if another node has it.
  std::shared_ptr<void> claim() const;
  void drain(Consumer& consumer, const std::stop_token& stop);
  std::vector<Delivery> identify(std::vector<Message> messages);
  bool commit(std::span<const Delivery> deliveries, Consumer& consumer, const std::stop_token& stop);
  std::string no_site() const;
  void set_state(Status::State state, std::string_view error = "");

  const Address address_;
  Intake& intake_;
  Sites& sites_;
  const std::string node_;

  StandIns stand_ins_;

  mutable std::mutex mutex_;
  Status status_;
  std::jthread thread_;
};

}  // namespace headcount::sources
