#include "ingest/sources/consumer.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "formats/files/words.hpp"

namespace headcount::sources {

std::unique_ptr<Consumer> consume(const Address& address, const std::string& node) {
  using enum Address::Broker;
  if (address.broker == kafka) return consume_kafka(address);
  if (address.broker == amqp) return consume_amqp(address);
  return address.broker == mqtt ? consume_mqtt(address, node) : consume_redis(address);
}

std::optional<std::string> cursor_name_of(const Address& address, const std::string& node) {
  using enum Address::Broker;
  if (address.broker == amqp) return address.name();
  if (address.broker == mqtt) return address.name() + " " + as_identity(mqtt_client_id(address, node));
  return std::nullopt;
}

Result<void> check_with_library(const Address& address) {
  using enum Address::Broker;
  if (address.broker == kafka) return check_kafka(address);
  if (address.broker == amqp) return {};
  return address.broker == mqtt ? check_mqtt(address) : check_redis(address);
}

std::optional<Obstacle> obstacle_to(const Address& address) {
  using enum Address::Broker;
  if (address.broker == kafka) return obstacle_to_kafka(address);
  return address.broker == redis ? obstacle_to_redis(address) : std::nullopt;
}

std::string as_identity(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  if (text.size() <= kLongest && std::ranges::all_of(text, files::is_graphic)) return std::string(text);
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace headcount::sources
