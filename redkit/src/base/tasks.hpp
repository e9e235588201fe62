#pragma once

// Small tasks that patterns are put together from.
//
// GCC 12 destroys a temporary twice if it is an aggregate or a lambda, owns something, and stands in an
// expression with co_await. It also miscompiles co_await in a condition. So those are given names first.

#include <type_traits>

#include "redkit/errors.hpp"
#include "redkit/task.hpp"

namespace redkit {

template <class T, class Convert>
Task<std::invoke_result_t<Convert, T>> then(Task<T> task, Convert convert) {
  T result = co_await task;
  co_return convert(std::move(result));
}

/// Runs a task to its end, even if its caller is cancelled.
template <class T>
Task<T> shielded(Task<T> task) {
  Context context = co_await ThisContext();
  context.stop = {};
  co_return co_await std::move(task).in(context);
}

/// Calls a plain function when the task runs.
template <class Function, class... Arguments>
Task<std::invoke_result_t<const Function&, const Arguments&...>> task_calling(const Function& function,
                                                                              const Arguments&... arguments) {
  co_return function(arguments...);
}

/// Makes a function that returns a task of a plain one, which must outlive it.
template <class Function>
auto returning_task(const Function& function) {
  return [&function](const auto&... arguments) { return task_calling(function, arguments...); };
}

inline void throw_if_cancelled(const Context& context) {
  if (context.stop.stop_requested()) throw Unavailable("it was cancelled");
}

}  // namespace redkit
