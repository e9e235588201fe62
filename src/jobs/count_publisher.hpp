#pragma once

#include "base/thread.hpp"
#include "ingest/sources/mqtt_client.hpp"
#include "jobs/count_topics.hpp"
#include "sites/site.hpp"

namespace headcount {

/// Publishes one site's counts to an MQTT broker. Of several nodes, the leader does it. For one thread at a
/// time.
class CountPublisher {
 public:
  /// `stores` and `sites` must outlive this object.
  CountPublisher(sources::Address address, const Stores& stores, const Sites& sites);
  CountPublisher(const CountPublisher&) = delete;
  CountPublisher& operator=(const CountPublisher&) = delete;
  /// A broker that loses the connection marks the counts as offline.
  ~CountPublisher() = default;

  /// Connects if need be, and publishes what has changed. Throws BrokerError.
  void run();

 private:
  void connect();
  void publish(const std::string& topic, std::string_view payload);
  void publish_changes(const Site& site);

  const sources::Address address_;
  const Stores& stores_;
  const Sites& sites_;
  CountTopics topics_;
  sources::MqttClient client_{nullptr, nullptr};
  Steady::time_point connecting_since_;
  std::optional<int> answer_;  ///< The broker's answer to the connection; 0 accepts it.
  bool online_ = false;
  std::weak_ptr<const Site::State> seen_;
  bool overdue_ = false;
};

}  // namespace headcount
