#include "ingest/sources/mqtt_client.hpp"

#include <mosquitto.h>

#include <system_error>

#include "ingest/sources/consumer.hpp"

namespace headcount::sources {

void check_mosquitto(int status) {
  if (status == MOSQ_ERR_ERRNO) throw BrokerError(std::system_category().message(errno));
  if (status != MOSQ_ERR_SUCCESS) throw BrokerError(mosquitto_strerror(status));
}

MqttClient new_mqtt_client(const Address& address, const std::string& client_id, bool clean_session,
                           void* owner) {
  static const int ready = mosquitto_lib_init();
  check_mosquitto(ready);
  MqttClient made(mosquitto_new(client_id.c_str(), clean_session, owner), mosquitto_destroy);
  mosquitto* client = made.get();
  if (!client) throw BrokerError("client_id is not valid");
  if (const std::string user = address.option("user"); !user.empty())
    check_mosquitto(mosquitto_username_pw_set(client, user.c_str(), address.option("password").c_str()));
  if (address.tls) {
    const auto file = [&](const char* key) {
      return address.options.contains(key) ? address.options.find(key)->second.c_str() : nullptr;
    };
    if (!file("ca_file")) check_mosquitto(mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1));
    if (file("ca_file") || file("cert_file"))
      check_mosquitto(mosquitto_tls_set(client, file("ca_file"), file("ca_file") ? nullptr : "/etc/ssl/certs",
                                        file("cert_file"), file("key_file"), nullptr));
  }
  return made;
}

}  // namespace headcount::sources
