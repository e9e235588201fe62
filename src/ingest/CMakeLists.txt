headcount_part(ingest HOT
  SOURCES amendments.cpp audit_entries.cpp clock_steps.cpp committer.cpp device_tally.cpp duplicates.cpp gate.cpp
          publish.cpp submission.cpp writer.cpp
  USES headcount_sites Threads::Threads)
