#pragma once

// What patterns use of a client beyond its public face.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/bell.hpp"
#include "base/task_thread.hpp"
#include "base/tasks.hpp"
#include "redkit/client.hpp"

namespace redkit {

/// A thread for redkit's own tasks, which never block.
TaskThread& timers_of(const Client& client);

/// Like Client::call_async, but `done` runs on the timers' thread. It may be empty.
void send(const Client& client, Command command, Deadline deadline, std::function<void(Reply)> done = {});

/// A number for the primary that had the key when last known; 0 outside a Cluster. Asks no server.
std::uint8_t shard_of(const Client& client, std::string_view key);

/// Whether one primary is known to have every key. Asks no server.
bool is_one_server(const Client& client);

/// Whether their URLs name the same servers.
bool same_servers(const Client& one, const Client& other);

/// Tells ClientOptions::on_warning.
void warn(const Client& client, std::string message);
/// Only within a catch block.
std::string current_exception_text();

/// Calls `ring` on the event loop for each message on a channel, and whenever listening starts or resumes.
/// It must be quick, must own no Client, and may run a moment after the handle is gone.
std::shared_ptr<void> ring_on(const Client& client, std::string_view channel,
                              const std::function<void()>& ring);

/// The call, marked as safe to send again.
template <class T = Reply, class... Arguments>
Task<T> call_idempotent(const Client& client, Arguments&&... arguments) {
  Command command(std::forward<Arguments>(arguments)...);
  return client.async_call<T>(std::move(command.idempotent()));
}

/// The call, marked as changing nothing.
template <class T = Reply, class... Arguments>
Task<T> read(const Client& client, Arguments&&... arguments) {
  Command command(std::forward<Arguments>(arguments)...);
  return client.async_call<T>(std::move(command.read_only()));
}

/// Sends the commands one after another, and throws the first failure.
Task<> call_in_turn(const Client& client, std::vector<Command> commands);

/// A pipeline that throws its first failure.
Task<std::vector<Reply>> call_all(const Client& client, std::vector<Command> commands);

}  // namespace redkit
