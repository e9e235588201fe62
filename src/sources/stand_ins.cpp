#include "sources/stand_ins.hpp"

#include <absl/hash/hash.h>
#include <fmt/core.h>

namespace headcount::sources {
namespace {

/// No consumer lets its broker have more unacknowledged.
constexpr std::size_t kMostUnconfirmed = 2 * Consumer::kBatch;

}  // namespace

std::string StandIns::identity_for(const Message& message) {
  const Digest digest = absl::HashOf(message.mark, message.delivery.envelope.topic, message.delivery.payload);
  const auto [first, last] = expected_again_.equal_range(digest);
  const bool again = message.maybe_again && first != last;
  const std::int64_t number = again ? expected_again_.extract(first).mapped() : ++given_;
  // What comes again comes first, so the rest were acknowledged after all.
  if (!again && !message.maybe_again) expected_again_.clear();
  unconfirmed_.emplace_back(digest, number);
  if (unconfirmed_.size() > kMostUnconfirmed) unconfirmed_.pop_front();
  return fmt::format("{}:{}", stem_, number);
}

void StandIns::reconnected() {
  if (expected_again_.size() > kMostUnconfirmed) expected_again_.clear();
  expected_again_.insert(unconfirmed_.begin(), unconfirmed_.end());
  unconfirmed_.clear();
}

}  // namespace headcount::sources
