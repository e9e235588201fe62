headcount_part(files
  USES headcount_formats EXPAT::EXPAT ICU::i18n PkgConfig::freexl PkgConfig::ical PkgConfig::zip ${CSV_LIBRARY}
       Threads::Threads)
headcount_embed(builtin_layouts.inc layouts/*.toml)
