headcount_part(sql
  SOURCES erasure_rows.cpp findings.cpp rulebook_rows.cpp sql_alerts.cpp sql_audit.cpp sql_checkpoints.cpp
          sql_devices.cpp sql_history.cpp sql_journal.cpp sql_keys.cpp sql_logbook.cpp sql_musters.cpp
          sql_shredder.cpp sql_sketches.cpp transfer.cpp
  USES headcount_formats headcount_history headcount_live)
