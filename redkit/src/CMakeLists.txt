# From the bottom up: base, transport (one connection), routing (which server), client, and the patterns.
target_sources(redkit PRIVATE
  base/bell.cpp base/bytes.cpp base/clock.cpp base/keys.cpp base/task_thread.cpp
  transport/config.cpp transport/connection.cpp transport/conversation.cpp transport/handshake.cpp
  transport/loop.cpp transport/reaction.cpp transport/wire.cpp
  routing/channels.cpp routing/discovery.cpp routing/exchange.cpp routing/link.cpp routing/links.cpp
  routing/router.cpp routing/topology.cpp routing/watch.cpp
  client/calls.cpp client/client.cpp client/command.cpp client/core.cpp client/driver.cpp client/reply.cpp
  client/scan.cpp client/subscription.cpp client/watch_transaction.cpp
  bloom/bloom_filter.cpp
  cache/cache.cpp cache/engine.cpp cache/entries.cpp cache/flights.cpp cache/hot_keys.cpp
  cache/invalidator.cpp cache/local_tier.cpp cache/tracking.cpp
  counter/counter.cpp
  diagnostics/diagnose.cpp diagnostics/findings.cpp diagnostics/key_scan.cpp diagnostics/text.cpp
  diagnostics/traffic_sample.cpp
  distinct/distinct.cpp
  idempotency/idempotency.cpp
  leaderboard/leaderboard.cpp
  limiter/decisions.cpp limiter/rate_limiter.cpp
  lock/acquisition.cpp lock/election.cpp lock/hold.cpp lock/lease.cpp lock/lock.cpp lock/redlock.cpp
  lock/shared_locks.cpp
  presence/presence.cpp
  queue/jobs.cpp queue/list_queue.cpp queue/queue.cpp queue/stream_queue.cpp
  sliced_log/sliced_log.cpp
  write_behind/write_behind.cpp)

foreach(folder bloom cache counter distinct idempotency leaderboard limiter lock presence queue sliced_log
    write_behind)
  redkit_scripts(${folder})
endforeach()
