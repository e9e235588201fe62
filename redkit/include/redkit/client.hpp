#pragma once

#include <functional>
#include <future>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "redkit/command.hpp"
#include "redkit/reply.hpp"
#include "redkit/subscription.hpp"
#include "redkit/task.hpp"

namespace redkit {

struct Credentials {
  std::string user, password;
};

/// One command, or one transaction, that has ended. Its views last only as long as the hook runs.
struct CommandTrace {
  /// As the caller spelled it. It is "EVALSHA" for a script, and "EXEC" for a transaction.
  std::string_view name;
  /// A script's SHA-1.
  std::string_view script;
  /// The first argument that is marked as a Key, without the prefix.
  std::string_view key;
  Moment started;
  /// With its wait for a connection, and its retries.
  std::chrono::nanoseconds duration;
  const Reply& outcome;
};

/// The URL's query can set each of these but the functions, by the same name, and then wins.
struct ClientOptions {
  /// Goes before every key and channel. It may hold no braces.
  std::string prefix;
  /// For each call that has no deadline of its own, with its retries.
  Duration timeout = std::chrono::seconds{5};
  /// For one try at connecting, and for the answer to a heartbeat.
  Duration connect_timeout = std::chrono::seconds{2};
  /// How often a silent subscription is checked and Sentinel is asked. A Cluster is asked a fifth as often.
  Duration heartbeat = std::chrono::seconds{1};
  /// Past so many unanswered commands, calls fail as Unavailable. It also bounds undelivered callbacks.
  std::size_t max_pending = 250'000;
  /// Shows in CLIENT LIST.
  std::string name = "redkit";

  std::string user, password;
  std::string sentinel_user, sentinel_password;
  /// Asked for each new connection to a server, in place of `user` and `password`, so that those can rotate.
  /// It must be quick, and must not use the client. If it throws, the connection is tried again.
  std::function<Credentials()> credentials;
  /// Logs in with HELLO, and without it if the server refuses that. Turn this off for a proxy that hangs up
  /// on a command that it does not know.
  bool hello = true;

  /// For rediss:// only. PEM files; without `ca_file`, the system's authorities are trusted.
  std::string ca_file, cert_file, key_file;
  /// The name that certificates must hold, if not the address connected to.
  std::string server_name;

  /// Turns an address that Sentinel or a Cluster announces into one that can be reached from here.
  /// It must be quick, and must not use the client. If it throws, the address stays as it is.
  std::function<Address(const Address&)> remap;
  /// Hears of failures that have no caller to throw to. By default they go to standard error.
  std::function<void(std::string_view)> on_warning;
  /// Hears of each command as it ends, also of those that patterns send. It runs on the event loop, so it
  /// must be quick and must not use the client. Its exceptions are dropped.
  std::function<void(const CommandTrace&)> on_command;
};

class Scan;

/// Connections to a single server, a Sentinel's primary or a Cluster.
///
///     redis://[user:password@]host[:port][,host...][/db]     rediss:// for TLS; a Cluster is detected
///     redis+sentinel://[user:password@]host[:port][,host...]/primary[/db]          or rediss+sentinel://
///     unix://[user:password@]/path[?db=N]
///
/// It is thread-safe, and calls from all threads share one pipeline to each server. Copies share the
/// connections. It connects at its first use and reconnects by itself. The last copy to go waits for the
/// calls in flight, for at most `timeout`. A child process must make a client of its own.
class Client {
 public:
  explicit Client(std::string_view url, ClientOptions options = ClientOptions());

  /// The same connections with another prefix, or another timeout for every call and pattern.
  Client with_prefix(std::string prefix) const;
  Client with_timeout(Duration timeout) const;
  const std::string& prefix() const { return prefix_; }
  Duration timeout() const { return timeout_; }

  /// Throws unless the reply is a value, which is converted as by Reply::as. A blocking command gets a
  /// connection of its own, and its time is added to the default deadline. `stop` ends the call as its
  /// deadline would.
  template <class T = Reply>
  T call(const Command& command, Deadline deadline = {}, const std::stop_token& stop = {}) const {
    return outcome_of(command, deadline, stop).template as<T>();
  }
  template <class T = Reply, class NameOrScript, class... Arguments>
    requires(!std::same_as<NameOrScript, Command>) &&
            std::constructible_from<Command, NameOrScript, Arguments...>
  T call(NameOrScript name, Arguments&&... arguments) const {
    return call<T>(Command(std::move(name), std::forward<Arguments>(arguments)...));
  }

  template <class T = Reply>
  Task<T> async_call(Command command, Deadline deadline = {}) const {
    Reply reply = co_await async_outcome_of(std::move(command), deadline);
    co_return std::move(reply).template as<T>();
  }
  template <class T = Reply, class NameOrScript, class... Arguments>
    requires(!std::same_as<NameOrScript, Command>) &&
            std::constructible_from<Command, NameOrScript, Arguments...>
  Task<T> async_call(NameOrScript name, Arguments&&... arguments) const {
    return async_call<T>(Command(std::move(name), std::forward<Arguments>(arguments)...));
  }
  /// Gives a failure as a Reply, in place of throwing it.
  Task<Reply> async_outcome_of(Command command, Deadline deadline = {}) const;

  /// For programs with no coroutines. The future throws as `call` would.
  std::future<Reply> call_async(Command command, Deadline deadline = {}) const;
  /// `done` runs once, on the client's callback thread, where it may use the client.
  void call_async(Command command, std::function<void(Reply)> done, Deadline deadline = {}) const;

  /// Sends all at once, and gives each its own reply or failure. Commands for one server run in order,
  /// except that one which is redirected or retried runs later.
  std::vector<Reply> pipeline(std::span<const Command> commands, Deadline deadline = {}) const;
  Task<std::vector<Reply>> async_pipeline(std::vector<Command> commands, Deadline deadline = {}) const;
  /// MULTI and EXEC: nothing else runs in between. In a Cluster all keys must share a slot.
  std::vector<Reply> transaction(std::span<const Command> commands, Deadline deadline = {}) const;
  Task<std::vector<Reply>> async_transaction(std::vector<Command> commands, Deadline deadline = {}) const;

  /// A transaction with WATCH. `prepare` only reads, through this client, and returns the commands,
  /// or none to do nothing. They run only if none of the keys has changed since before `prepare` began.
  /// Otherwise `prepare` is called again, until the deadline, when Timeout is thrown and nothing has run.
  std::vector<Reply> watch(std::vector<Key> keys, const std::function<std::vector<Command>()>& prepare,
                           Deadline deadline = {}) const;
  Task<std::vector<Reply>> async_watch(std::vector<Key> keys,
                                       std::function<Task<std::vector<Command>>()> prepare,
                                       Deadline deadline = {}) const;

  /// The keys under the prefix that match a glob, on every primary. It needs redkit/scan.hpp.
  Scan scan(std::string_view glob = "*") const;

  void publish(std::string_view channel, std::string_view message) const {
    async_publish(channel, message).get();
  }
  Task<> async_publish(std::string_view channel, std::string_view message) const;
  /// Returns once the server has confirmed it.
  [[nodiscard]] Subscription subscribe(std::string_view channel, Subscriber subscriber) const {
    return async_subscribe(channel, std::move(subscriber)).get();
  }
  Task<Subscription> async_subscribe(std::string_view channel, Subscriber subscriber) const;
  [[nodiscard]] Subscription subscribe_pattern(std::string_view glob, Subscriber subscriber) const {
    return async_subscribe_pattern(glob, std::move(subscriber)).get();
  }
  Task<Subscription> async_subscribe_pattern(std::string_view glob, Subscriber subscriber) const;

  /// One server, or each primary of a Cluster.
  std::vector<Address> primaries() const { return async_primaries().get(); }
  Task<std::vector<Address>> async_primaries() const;
  /// The server's time. It is asked for every ten seconds, and carried on by the monotonic clock.
  Time now() const { return async_now().get(); }
  Task<Time> async_now() const;

 private:
  friend class Core;

  Reply outcome_of(const Command& command, Deadline deadline, const std::stop_token& stop) const;

  std::shared_ptr<class Core> core_;
  std::string prefix_;
  Duration timeout_;
};

}  // namespace redkit
