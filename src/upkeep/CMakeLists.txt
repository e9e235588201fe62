headcount_part(upkeep
  SOURCES erase.cpp errands.cpp keeper.cpp lookout.cpp mender.cpp rebuild.cpp reconcile.cpp retention.cpp
          silences.cpp
  USES headcount_ingest)
