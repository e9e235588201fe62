headcount_part(api
  SOURCES api.cpp attendance_routes.cpp bucket_rows.cpp call.cpp dashboard_routes.cpp device_routes.cpp
          history_routes.cpp import_routes.cpp ingest_routes.cpp muster_routes.cpp occupancy_routes.cpp
          proof_routes.cpp ranking_routes.cpp roster_routes.cpp site_routes.cpp sketch_routes.cpp source_routes.cpp
          status_routes.cpp who.cpp workers.cpp zkteco_routes.cpp
  USES headcount_dashboard headcount_files headcount_http headcount_sources headcount_upkeep)
