headcount_part(http
  SOURCES addresses.cpp connection.cpp message.cpp server.cpp stream.cpp target.cpp tls.cpp websocket.cpp
  USES headcount_formats headcount_log Boost::url OpenSSL::SSL Threads::Threads)
