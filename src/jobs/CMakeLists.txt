headcount_part(jobs FOLDERS alerts USES headcount_presence headcount_sources CURL::libcurl)
