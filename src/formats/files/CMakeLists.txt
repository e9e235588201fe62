headcount_part(files
  USES headcount_formats EXPAT::EXPAT ICU::i18n PkgConfig::ical PkgConfig::zip ${CSV_LIBRARY} Threads::Threads)
