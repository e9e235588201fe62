#include "diagnostics/facts.hpp"

namespace redkit {
namespace {

using enum Finding::Severity;

constexpr double kMiB = 1 << 20;

class Judge {
 public:
  explicit Judge(const ServerFacts& facts) : facts_(facts) {}

  std::vector<Finding> all() && {
    access();
    slow_log();
    keys();
    if (facts_.info.contains("redis_version")) {
      version();
      memory();
      clients();
      hit_rate();
      eviction();
      persistence();
      replication();
    }
    std::ranges::stable_sort(findings_, std::greater{}, &Finding::severity);
    return std::move(findings_);
  }

 private:
  double number(const std::string& field) const { return number_in(facts_, field); }
  std::string text(const std::string& field) const { return printable(text_in(facts_, field)); }

  void find(Finding::Severity severity, const char* topic, std::string what, const char* advice) {
    findings_.push_back({severity, topic, facts_.address, std::move(what), advice});
  }

  void access() {
    for (const auto& [what, cause] : facts_.unchecked) {
      if (what == "connection") {
        find(problem, "connection", "The server does not answer: " + printable(cause) + ".",
             "Check that it runs and can be reached from here, at the address that it announces.");
      } else {
        find(note, "access", "Could not look at " + what + ": " + printable(cause) + ".",
             "Connect as a user who may, to have that checked too.");
      }
    }
  }

  void version() {
    if (number("redis_version") < 7)
      find(problem, "version", "This is Redis " + text("redis_version") + ".", "Upgrade to 7.0 or later.");
  }

  void memory() {
    const double used = number("used_memory");
    const double limit = number("maxmemory");
    const double machine = number("total_system_memory");
    if (limit == 0) {
      find(machine > 0 && used > 0.7 * machine ? warning : note, "memory",
           "There is no memory limit, and " + size_text(used) + " is in use.",
           "Set maxmemory to about two thirds of the machine's memory, so that the kernel never kills the "
           "server.");
    } else if (used > 0.8 * limit && text("maxmemory_policy") == "noeviction") {
      find(used > 0.95 * limit ? problem : warning, "memory",
           "Memory is " + percent_text(used / limit) + " full, of " + size_text(limit) +
               "; at the limit, writes are refused.",
           "Raise maxmemory, give keys a TTL, or remove big keys.");
    }
    const double resident = number("used_memory_rss");
    if (resident > 1.5 * used && resident - used > 100 * kMiB) {
      find(warning, "memory",
           "The process takes " + size_text(resident) + " for " + size_text(used) + " of data.",
           "Turn on activedefrag, or restart it after a failover.");
    } else if (resident > 0 && resident < 0.7 * used && used > 100 * kMiB) {
      find(warning, "memory",
           "Only " + size_text(resident) + " of " + size_text(used) + " is resident, so it may be swapping.",
           "Give the machine more memory, or lower maxmemory.");
    }
  }

  void clients() {
    const double limit = number("maxclients");
    if (limit > 0 && number("connected_clients") > 0.8 * limit) {
      find(warning, "clients",
           count_text(number("connected_clients")) + " of at most " + count_text(limit) +
               " clients are connected.",
           "Share one client in each process, look for leaks with CLIENT LIST, or raise maxclients.");
    }
    if (number("rejected_connections") > 0) {
      find(warning, "clients",
           "Connections refused since the start: " + count_text(number("rejected_connections")) + ".",
           "Raise maxclients, and the process's limit on open files.");
    }
    if (number("client_recent_max_output_buffer") > 32 * kMiB) {
      find(warning, "clients",
           "A client has " + size_text(number("client_recent_max_output_buffer")) + " of replies waiting.",
           "Find it by omem in CLIENT LIST. It reads too slowly, or asks for too much at once.");
    }
  }

  void hit_rate() {
    const double reads = number("keyspace_hits") + number("keyspace_misses");
    if (reads < 10'000 || number("keyspace_hits") >= 0.8 * reads) return;
    find(number("evicted_keys") > 0 ? warning : note, "hit_rate",
         percent_text(number("keyspace_hits") / reads) + " of " + count_text(reads) +
             " reads found their key.",
         "If this is a cache, lengthen its TTLs, cache absence, or add memory. Locks and limiters miss by "
         "design.");
  }

  void slow_log() {
    if (facts_.slow_commands.empty()) return;
    const ServerFacts::SlowCommand& worst = facts_.slow_commands.front();
    const Duration took = std::chrono::ceil<Duration>(worst.took);
    find(
        took >= Duration{100} ? warning : note, "slow_log",
        worst.command + " held up every client for " + count_text(static_cast<double>(took.count())) + " ms.",
        worst.command.starts_with("KEYS ") ? "Use SCAN in place of KEYS."
                                           : "Read big keys in parts, delete them with UNLINK, and keep "
                                             "scripts short. SLOWLOG GET has the details.");
  }

  void keys() {
    for (const ServerFacts::BigKey& key : facts_.big_keys) {
      const std::string items =
          key.type == "string" ? "" : " in " + count_text(static_cast<double>(key.items)) + " items";
      find(
          static_cast<double>(key.bytes) >= 10 * kMiB ? warning : note, "big_keys",
          "The " + printable(key.type) + " " + quoted_key(key.key) + " holds " +
              size_text(static_cast<double>(key.bytes)) + items + ".",
          key.type == "string" ? "Split or compress the value; every read of it sends it whole."
          : key.type == "list" || key.type == "stream"
              ? "Check that its consumers keep up and that it is trimmed. For history, use a time-sliced log."
              : "Split it by hash or by period, read it in parts, and delete it with UNLINK.");
    }
    if (facts_.hot_keys.empty()) return;
    const ServerFacts::HotKey& hottest = facts_.hot_keys.front();
    const auto heat = static_cast<double>(hottest.heat);
    const auto sampled = static_cast<double>(facts_.commands_sampled);
    constexpr const char* kAdvice =
        "If it is read, give its cache a local tier or copies. If it is counted, shard the counter.";
    if (sampled == 0) {
      find(
          note, "hot_keys",
          quoted_key(hottest.key) + " is the most used key, with an LFU counter of " + count_text(heat) + ".",
          kAdvice);
    } else if (heat >= 0.1 * sampled) {
      find(heat >= 1000 ? warning : note, "hot_keys",
           quoted_key(hottest.key) + " got " + percent_text(heat / sampled) + " of " + count_text(sampled) +
               " commands.",
           kAdvice);
    }
  }

  void eviction() {
    const std::string policy = text("maxmemory_policy");
    if (policy == "noeviction" || policy.empty()) return;
    const std::string evicted =
        number("evicted_keys") > 0 ? " Keys evicted so far: " + count_text(number("evicted_keys")) + "." : "";
    if (facts_.state_key.empty()) {
      return find(
          note, "eviction", "The policy " + policy + " evicts keys when memory is full." + evicted,
          "That suits a server that only caches. Keep locks, limiters and queues on one with noeviction.");
    }
    find(
        number("maxmemory") > 0 ? problem : warning, "eviction",
        "The policy " + policy + " can evict state, such as " + quoted_key(facts_.state_key) + "." + evicted,
        "Set maxmemory-policy to noeviction, and move caches to a server of their own. The volatile policies "
        "are no safer: locks and limiters have TTLs.");
  }

  void persistence() {
    for (const auto& [field, what] : {std::pair("rdb_last_bgsave_status", "snapshot"),
                                      {"aof_last_write_status", "write to the append-only file"},
                                      {"aof_last_bgrewrite_status", "rewrite of the append-only file"}}) {
      if (text(field) == "err") {
        find(problem, "persistence", std::string("The last ") + what + " failed.",
             "Check the disk's space and permissions, and the server's log. Writes may be refused until it "
             "works.");
      }
    }
    if (number("aof_enabled") == 1) {
      if (text("appendfsync") == "no") {
        find(note, "persistence", "The append-only file is never synced.",
             "Set appendfsync to everysec, so that a power cut loses about a second.");
      }
      return;
    }
    const bool snapshots = !facts_.info.contains("save") || !text("save").empty();
    find(facts_.state_key.empty() ? note : warning, "persistence",
         snapshots ? "There is no append-only file, so a crash loses all since the last snapshot."
                   : "Nothing is saved to disk, so a restart loses everything.",
         "Set appendonly to yes, unless all that is here can be rebuilt.");
  }

  void replication() {
    if (text("role") == "slave") {
      find(problem, "replication", "This is a replica, so it refuses writes.",
           "Connect to its primary, or through Sentinel.");
    } else if (number("connected_slaves") == 0) {
      find(note, "replication", "There is no replica to take over.",
           "Add one, with Sentinel or in a Cluster, if an outage would matter.");
    }
    if (facts_.info.contains("cluster_state") && text("cluster_state") != "ok")
      find(problem, "replication", "The Cluster is down.",
           "Find the slots with no server: redis-cli --cluster check.");
  }

  const ServerFacts& facts_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> findings_of(const ServerFacts& facts) { return Judge(facts).all(); }

}  // namespace redkit
