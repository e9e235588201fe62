headcount_part(files USES headcount_formats EXPAT::EXPAT PkgConfig::ical PkgConfig::zip ${CSV_LIBRARY} Threads::Threads)
