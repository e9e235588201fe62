cmake_minimum_required(VERSION 3.25)
project(redkit_examples LANGUAGES CXX)

if(NOT TARGET redkit::redkit)
  find_package(redkit REQUIRED)
endif()

foreach(name
    bloom_filter
    cache
    client
    counters
    diagnostics
    distinct
    election
    idempotency
    leaderboard
    list_queue
    lock
    presence
    rate_limiter
    redlock
    sliced_log
    stream_queue
    write_behind)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE redkit::redkit)
endforeach()
