headcount_part(sql
  SOURCES rulebook_rows.cpp sql_alerts.cpp sql_checkpoints.cpp sql_devices.cpp sql_history.cpp sql_journal.cpp
          sql_logbook.cpp sql_musters.cpp sql_sketches.cpp transfer.cpp
  USES headcount_formats headcount_history headcount_live)
