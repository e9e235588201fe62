add_subdirectory(dashboard)
headcount_part(api FOLDERS access USES headcount_cluster headcount_dashboard headcount_http headcount_jobs
  PkgConfig::jwt PkgConfig::qrcode)
headcount_embed(openapi_files.inc openapi/*.toml)
target_compile_definitions(headcount_api PRIVATE HEADCOUNT_VERSION="${PROJECT_VERSION}")
