#pragma once

// What reading from an MQTT broker and publishing to one have in common.

#include <memory>

#include "ingest/sources/address.hpp"

struct mosquitto;

namespace headcount::sources {

using MqttClient = std::unique_ptr<mosquitto, void (*)(mosquitto*)>;

/// Throws BrokerError unless libmosquitto's status is a success.
void check_mosquitto(int status);

/// Returns a client with the address's credentials and certificates, not yet connected. Its callbacks are
/// given `owner`. Throws BrokerError.
MqttClient new_mqtt_client(const Address& address, const std::string& client_id, bool clean_session,
                           void* owner);

}  // namespace headcount::sources
