headcount_part(formats
  SOURCES durations.cpp event_json.cpp ids.cpp json.cpp settings_json.cpp settings_toml.cpp times.cpp
  USES headcount_counting absl::strings Boost::json ICU::uc tomlplusplus::tomlplusplus)
