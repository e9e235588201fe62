#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal/logbook.hpp"

namespace headcount {

/// Something at a site that an operator should know of.
struct Alert {
  std::int64_t id = 0;  ///< Given by the store; later ones have higher ids.
  SiteKey site = 0;
  std::string kind;  ///< A fixed word for programs.
  std::string message;
  Instant raised;
  std::optional<Instant> resolved;

  bool operator==(const Alert&) const = default;
};

/// Safe to use from any thread; every call may throw StoreError.
class Alerts {
 public:
  static constexpr std::int64_t kMostKept = 1'000;

  virtual ~Alerts() = default;

  /// False, with nothing stored, if it is open and the site has an open one of its kind. So it is raised
  /// once however many nodes notice. A site keeps its newest kMostKept.
  virtual bool raise(const Alert& alert) = 0;
  /// False if it was not open.
  virtual bool resolve(std::int64_t id, Instant time) = 0;

  /// Of every site.
  virtual std::vector<Alert> open() = 0;
  virtual std::vector<Alert> of_site(SiteKey site, Page page) = 0;
};

}  // namespace headcount
