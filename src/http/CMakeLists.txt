headcount_part(http
  SOURCES connection.cpp message.cpp server.cpp target.cpp websocket.cpp
  USES headcount_formats headcount_log Boost::url Threads::Threads)
