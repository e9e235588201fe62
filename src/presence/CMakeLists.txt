headcount_part(presence USES headcount_ingest)
