headcount_part(formats HOT
  SOURCES csv.cpp durations.cpp event_json.cpp figures_json.cpp ids.cpp json.cpp plain_events.cpp roster_json.cpp
          settings_json.cpp settings_toml.cpp times.cpp
  USES headcount_counting absl::strings Boost::json ICU::uc tomlplusplus::tomlplusplus ${CSV_LIBRARY})
