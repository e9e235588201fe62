#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

struct IdempotencyOptions {
  /// How long a key and its result are remembered.
  Duration keep = std::chrono::hours{24};
  /// How long to wait for another caller's run of the same key.
  Duration wait = std::chrono::seconds{10};
  /// A run that has not been heard of for so long is abandoned. A live one is renewed.
  Duration lease = std::chrono::seconds{30};
  /// Run again after an abandoned run, which may have taken effect.
  bool rerun_abandoned = false;
  /// So many replicas must confirm a key before its operation starts.
  int replicas = 0;
};

/// Runs an operation once for each key, and gives its result to every repeat. It is thread-safe.
class IdempotencyGuard {
 public:
  enum class Status : std::uint8_t {
    ran,
    replayed,
    unrecorded,   ///< It ran here, but Redis did not take the result, so repeats cannot replay it.
    in_progress,  ///< Another run outlasted the wait.
    abandoned,    ///< An earlier run died half way. Find out what it did, then `forget` the key.
    mismatch      ///< The key was used with another fingerprint.
  };
  struct Outcome {
    Status status = Status::in_progress;
    std::string result;  ///< For the first three.
  };

  IdempotencyGuard(Client client, std::string_view name, IdempotencyOptions options = {});

  /// An exception from `operation` means that it had no effect: it is passed on, and the key is free again.
  /// OutcomeUnknown is the exception to that: it leaves the key to become abandoned.
  /// `fingerprint` stands for the request's content, to catch a key that is used twice by mistake.
  [[nodiscard]] Outcome run(std::string_view key, const std::function<std::string()>& operation,
                            std::string_view fingerprint = {}) const;
  /// Cancellation ends a wait for another's run, with Unavailable. It does not reach an operation that has
  /// begun.
  Task<Outcome> async_run(Text key, std::function<Task<std::string>()> operation,
                          Text fingerprint = Text()) const;

  void forget(std::string_view key) const { async_forget(key).get(); }
  Task<> async_forget(std::string_view key) const;

 private:
  Client client_;
  std::string stem_;
  IdempotencyOptions options_;
};

}  // namespace redkit
