#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "counting/time.hpp"

namespace headcount {

/// Every random id that takes an erased person's place starts with this.
inline constexpr std::string_view kAliasPrefix = "erased-";

/// What a keyed hash was made of. Hashes of different kinds never match.
enum class Hashed : std::uint8_t {
  person = 'p',
  card = 'c',
  event = 'e',      ///< The fingerprint of an event that the server gave its time.
  other_id = 'o',   ///< A name or a card that someone once had, in lower case.
  token_key = 't',  ///< The purpose of a kind of token. The hash is the key that signs those tokens.
};

/// Recognises an erased person's id, card or event when it is sent again, without revealing it.
struct Tombstone {
  std::string hash;
  /// The time during which the id or the card was the person's. It ends at the erasure at the latest.
  Window covered;
  /// Later events with the hash may have been stored under the alias too, up to this time.
  Instant watched_until;
  /// The person's random id, and the salt of their session ids. Both are empty unless they are still inside.
  std::string alias, salt;
  /// When the tombstone itself is to be deleted.
  Instant expires = kNever;

  bool linked() const { return !alias.empty(); }
  bool operator==(const Tombstone&) const = default;
};

/// A clean-up of tombstones at one time: it cuts links to aliases and deletes the expired tombstones.
struct TombstoneSweep {
  Instant now;
  std::set<std::string> unlinked;  ///< The aliases that are no longer inside.
};

/// All that a site keeps of the people whom it has erased.
class Erasures {
 public:
  /// `secret` is the site's key for the hashes.
  explicit Erasures(std::string secret = "") : secret_(std::move(secret)) {}

  static std::string hash_of(std::string_view secret, Hashed kind, std::string_view text);
  std::string hash_of(Hashed kind, std::string_view text) const { return hash_of(secret_, kind, text); }
  /// Hashes a name or a card id, ignoring letter case.
  std::string hash_of_other_id(std::string_view id) const;

  void add(Tombstone tombstone);
  void sweep(const TombstoneSweep& sweep);
  /// Corrects for a clock that was ahead, so that no erasure is dated after `now`.
  void turn_back(Instant now);

  /// Returns the tombstone that covers `time`, or else the latest one that watches that time, or else null.
  const Tombstone* find(Hashed kind, std::string_view text, Instant time) const;
  /// No tombstone of an id or a card concerns an event from this time on.
  Instant watched_until() const { return watched_until_; }
  /// When the first and the last tombstone of an event expire; kNever and kMinTime if there is none.
  Instant first_expiry() const { return first_expiry_; }
  Instant last_expiry() const { return last_expiry_; }
  const std::set<std::string>& linked_aliases() const { return linked_aliases_; }

 private:
  /// Removes all tombstones and returns them.
  std::vector<Tombstone> take_all();

  std::string secret_;
  std::multimap<std::string, Tombstone> tombstones_;
  std::set<std::string> linked_aliases_;
  Instant watched_until_ = kMinTime;
  Instant first_expiry_ = kNever, last_expiry_ = kMinTime;
};

}  // namespace headcount
