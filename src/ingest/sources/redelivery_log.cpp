#include "ingest/sources/redelivery_log.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

namespace headcount::sources {
namespace {

/// Neither MQTT nor AMQP lets a broker have more unacknowledged.
constexpr std::size_t kMostUnconfirmed = UINT16_MAX;

}  // namespace

RedeliveryLog::RedeliveryLog(ByteReader& in) : stem_(in.text()), last_number_(in.number()) {
  for (std::size_t left = in.length(); left > 0; --left) {
    Entry entry;
    entry.digest = in.number();
    entry.number = last_number_ - in.number();
    entry.first_seen += std::chrono::hours{in.integer()};
    orphans_.emplace(entry.digest, entry);
  }
}

void RedeliveryLog::write(ByteWriter& out) const {
  out.text(stem_);
  out.number(last_number_);
  out.number(size());
  const auto write_entry = [&](const Entry& entry) {
    out.number(entry.digest);
    out.number(last_number_ - entry.number);
    out.integer(entry.first_seen.time_since_epoch().count());
  };
  std::ranges::for_each(unconfirmed_, write_entry);
  for (const auto& [digest, entry] : orphans_) write_entry(entry);
}

std::optional<Delivery> RedeliveryLog::identify(Message message, Instant now) {
  Entry entry = entry_for(message, now);
  entry.place = seen_++;
  if (message.attempt != Message::Attempt::only) unconfirmed_.push_back(entry);
  if (unconfirmed_.size() > kMostUnconfirmed) unconfirmed_.pop_front();
  if (now - entry.first_seen > kJournalRemembers) return std::nullopt;
  if (message.delivery.identity.empty())
    message.delivery.identity = fmt::format("{}:{}", stem_, entry.number);
  return std::move(message.delivery);
}

void RedeliveryLog::confirm(std::int64_t count) {
  while (!unconfirmed_.empty() && unconfirmed_.front().place < count) unconfirmed_.pop_front();
}

RedeliveryLog::Digest RedeliveryLog::digest_of(const Message& message) const {
  const Delivery& delivery = message.delivery;
  auto digest = static_cast<Digest>(message.sequence.value_or(-1));
  for (const std::string* part : {&stem_, &delivery.identity, &delivery.envelope.topic, &delivery.payload})
    digest = XXH3_64bits_withSeed(part->data(), part->size(), digest);
  return digest;
}

RedeliveryLog::Entry RedeliveryLog::entry_for(const Message& message, Instant now) {
  const Digest digest = digest_of(message);
  if (message.attempt == Message::Attempt::maybe_repeated) {
    const auto orphan = orphans_.lower_bound(digest);
    if (orphan != orphans_.end() && orphan->first == digest) return orphans_.extract(orphan).mapped();
  }
  // Interner messages come again in their old order, so one that was never committed is past all that were.
  if (message.attempt == Message::Attempt::first || message.sequence) orphans_.clear();
  return {digest, ++last_number_, std::chrono::floor<std::chrono::hours>(now)};
}

}  // namespace headcount::sources
