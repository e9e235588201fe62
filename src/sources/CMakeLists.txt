headcount_part(sources
  SOURCES address.cpp amqp_consumer.cpp consumer.cpp kafka_consumer.cpp mqtt_consumer.cpp redis_consumer.cpp
          source.cpp stand_ins.cpp
  USES headcount_intake redkit::redkit Boost::url PkgConfig::rdkafka PkgConfig::rabbitmq PkgConfig::mosquitto OpenSSL::SSL)
