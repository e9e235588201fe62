#pragma once

#include <map>
#include <set>
#include <string>

#include "counting/problem.hpp"
#include "storage/outbox.hpp"

namespace headcount::alerts {

/// Where alerts are sent, and how. docs/reference/monitoring.md has the options.
struct Webhook {
  enum class Format : std::uint8_t { json, slack, dingtalk, feishu, wecom };
  using Options = std::map<std::string, std::string, std::less<>>;

  /// Reads `url` and the other options. A refusal never repeats the URL or the secret.
  static Result<Webhook> of(const Options& options);

  bool wants(const Notice& notice) const;
  /// Absences name people, so a webhook gets them only if it asks.
  bool wants_absences() const {
    return kinds.contains(std::string(Absence::kAbsent)) || kinds.contains(std::string(Absence::kNotTaken));
  }
  /// Whether it gets this kind of change from the feed. Changes name people too.
  bool wants_change(std::string_view name) const {
    return kinds.contains("changes") || kinds.contains(std::string(name));
  }
  bool wants_changes() const;
  /// Returns the name of the webhook's queue, which is the same on every node and holds no secret.
  std::string name() const;

  std::string url;  ///< The URL may hold a token, so messages show `host` instead.
  std::string host;
  Format format = Format::json;
  std::string secret;
  std::string site_id;          ///< Empty for all sites.
  std::set<std::string> kinds;  ///< Empty for all kinds of alert.
  std::string ca_file;
};

}  // namespace headcount::alerts
