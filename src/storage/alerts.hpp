#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/database.hpp"
#include "storage/rejections.hpp"

namespace headcount {

/// Something at a site that an operator should know of.
struct Alert {
  std::int64_t id = 0;  ///< Given by the store; later ones have higher ids.
  SiteKey site = 0;
  std::string kind;  ///< A fixed word for programs.
  std::string message;
  Instant raised;
  std::optional<Instant> resolved;
  std::string subject;      ///< A zone, a device or a source; empty for an alert about the whole site.
  Instant lapses = kNever;  ///< When the alert is to be resolved, if nothing has ended it before.
  std::optional<Instant> acknowledged;  ///< Acknowledging an alert does not resolve it.
  std::string acknowledged_by;          ///< The name of the key that was used, if any.

  bool operator==(const Alert&) const = default;
};

/// Stores the sites' alerts. Safe to use from any thread; every call may throw StoreError.
class Alerts {
 public:
  static constexpr std::int64_t kMostKept = 1'000;

  explicit Alerts(sql::Database& database) : database_(database) {}

  /// Returns false, and stores nothing, if the alert is open and the site has an open alert of the same kind
  /// and subject. So an alert is raised once however many nodes notice. Resolved alerts beyond a site's
  /// newest kMostKept are deleted.
  bool raise(const Alert& alert) const;
  /// Returns false if the alert was not open.
  bool resolve(std::int64_t id, Instant time) const;
  /// Postpones the alert's lapse to `lapses`, unless it is later already.
  void extend(std::int64_t id, Instant lapses) const;
  /// Returns false, and changes nothing, unless the site has this alert open and not yet acknowledged.
  bool acknowledge(SiteKey site, std::int64_t id, Instant time, const std::string& actor) const;

  /// Returns the open alerts of all sites, sorted by site.
  std::vector<Alert> open() const;
  std::optional<Alert> find(std::int64_t id) const;
  std::vector<Alert> of_site(SiteKey site, Page page) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
