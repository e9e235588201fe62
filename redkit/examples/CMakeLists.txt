cmake_minimum_required(VERSION 3.25)
project(redkit_examples LANGUAGES CXX)

if(NOT TARGET redkit::redkit)
  find_package(redkit REQUIRED)
endif()

foreach(name
    bloom_filter
    cache
    client
    coroutines
    counters
    diagnostics
    distinct
    election
    flash_sale
    idempotency
    leaderboard
    list_queue
    lock
    presence
    rate_limiter
    read_write_lock
    redlock
    semaphore
    sliced_log
    stream_queue
    write_behind)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE redkit::redkit)
endforeach()

# redkit/asio.hpp needs Boost's headers.
find_package(Boost 1.81 REQUIRED CONFIG)
target_link_libraries(example_coroutines PRIVATE Boost::headers)
target_link_libraries(example_flash_sale PRIVATE Boost::headers)
