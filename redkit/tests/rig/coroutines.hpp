#pragma once

#include "redkit/asio.hpp"
#include "redkit/redkit.hpp"
#include "rig/deployments.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace redkit::test {

namespace asio = boost::asio;
template <class T = void>
using Async = asio::awaitable<T>;

inline Async<> pause_for(Duration time) {
  asio::steady_timer timer(co_await asio::this_coro::executor, time);
  co_await timer.async_wait(asio::use_awaitable);
}

inline void rethrow(const std::exception_ptr& failure) {
  if (failure) std::rethrow_exception(failure);
}

/// Runs so many coroutines side by side on this thread, until all have ended.
inline void run_coroutines(int count, const std::function<Async<>(int)>& body) {
  asio::io_context io;
  for (int number = 0; number < count; ++number) asio::co_spawn(io, body(number), rethrow);
  io.run();
}

}  // namespace redkit::test
