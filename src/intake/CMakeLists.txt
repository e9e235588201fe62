headcount_part(intake SOURCES delivery.cpp intake.cpp original.cpp replay_rejected.cpp
  USES headcount_ingest headcount_profiles)
