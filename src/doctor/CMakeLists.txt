headcount_part(doctor SOURCES contents.cpp machine.cpp network.cpp
  USES headcount_alerts headcount_http headcount_sqlite redkit::redkit)
