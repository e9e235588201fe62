#include "jobs/count_publisher.hpp"

#include <fmt/format.h>
#include <mosquitto.h>

#include "base/log.hpp"
#include "formats/ids.hpp"
#include "ingest/sources/consumer.hpp"

namespace headcount {

using sources::BrokerError;
using sources::check_mosquitto;

CountPublisher::CountPublisher(sources::Address address, const Stores& stores, const Sites& sites)
    : address_(std::move(address)),
      stores_(stores),
      sites_(sites),
      topics_(address_.path, address_.site(),
              address_.option("discovery") == "off" ? "" : address_.option("discovery", "homeassistant")) {}

void CountPublisher::connect() {
  // Every node has the same id, so a new leader's connection ends the old one's before it says "online".
  const std::string id =
      "headcount" + sources::as_identity(fmt::format("{:81}", topics_.status_topic())).substr(0, 14);
  client_ = sources::new_mqtt_client(address_, address_.option("client_id", id), true, this);
  answer_.reset();
  online_ = false;
  connecting_since_ = Steady::now();
  mosquitto_connect_callback_set(client_.get(), [](mosquitto*, void* self, int answer) {
    static_cast<CountPublisher*>(self)->answer_ = answer;
  });
  constexpr std::string_view kOffline = "offline";
  check_mosquitto(mosquitto_will_set(client_.get(), topics_.status_topic().c_str(), kOffline.size(),
                                     kOffline.data(), 0, true));
  constexpr int kKeepAliveSeconds = 20;
  check_mosquitto(mosquitto_connect_async(client_.get(), address_.host().c_str(), address_.port(1883, 8883),
                                          kKeepAliveSeconds));
}

// A lost message needs no second try, since every new connection publishes everything.
void CountPublisher::publish(const std::string& topic, std::string_view payload) {
  const int status = mosquitto_publish(client_.get(), nullptr, topic.c_str(),
                                       static_cast<int>(payload.size()), payload.data(), 0, true);
  // MQTT forbids a few characters that an id may have. That must not stop the other zones.
  if (status != MOSQ_ERR_MALFORMED_UTF8) check_mosquitto(status);
}

void CountPublisher::publish_changes(const Site& site) {
  const Site::SharedState state = site.state();
  const bool overdue = site.overdue(stores_.now());
  if (!online_) topics_.forget();
  const bool changed = std::exchange(seen_, state).lock() != state;
  if (std::exchange(overdue_, overdue) == overdue && !changed && online_) return;
  const SiteSettings& settings = state->head.rulebook->settings();
  Occupancy occupancy = site.occupancy("", stores_.now());
  // Each room would leave a retained message behind.
  std::erase_if(occupancy.zones,
                [&](const ZoneCount& zone) { return settings.rule_for(zone.zone_id) != nullptr; });
  for (const auto& [topic, payload] : topics_.changes(occupancy, settings.name)) publish(topic, payload);
  if (std::exchange(online_, true)) return;
  publish(topics_.status_topic(), "online");
  log::info(fmt::format("publishing counts to {}", address_.shown()));
}

void CountPublisher::run() {
  const std::shared_ptr<Site> site = sites_.find(address_.site());
  if (!site) {
    client_.reset();
    throw BrokerError(fmt::format("there is no site {} to publish", in_quotes(address_.site())));
  }
  if (!stores_.leads()) return client_.reset();
  try {
    if (!client_) connect();
    // Until the broker answers, so that the job does not succeed while it cannot connect.
    do {
      const int status = mosquitto_loop(client_.get(), answer_ ? 0 : 100, 1);
      if (answer_.value_or(0) != 0) throw BrokerError(mosquitto_connack_string(*answer_));
      check_mosquitto(status);
      if (!answer_ && Steady::now() - connecting_since_ > std::chrono::seconds{3})
        throw BrokerError("it does not answer");
    } while (!answer_);
    // A slow broker gets the newest counts when it is ready, and nothing piles up.
    if (!mosquitto_want_write(client_.get())) publish_changes(*site);
  } catch (const BrokerError& error) {
    client_.reset();
    throw BrokerError(fmt::format("cannot publish to {}: {}", address_.shown(), error.what()));
  }
}

}  // namespace headcount
