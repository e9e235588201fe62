#pragma once

#include <optional>
#include <string>
#include <vector>

#include "postgres/connection.hpp"

namespace headcount::postgres {

/// Hears of changes to rosters, by LISTEN on a connection of its own. For one thread.
class RosterListener {
 public:
  struct News {
    std::vector<std::string> members;  ///< Each as the site's key, a colon and the person's id.
    bool gap = false;                  ///< It has only now begun to listen, so it may have missed some.
  };

  explicit RosterListener(std::string url) : url_(std::move(url)) {}

  /// Waits a moment for news. Throws StoreError; the next call then connects again.
  News next();

 private:
  std::string url_;
  std::optional<Connection> connection_;
  std::chrono::steady_clock::time_point checked_at_;
};

}  // namespace headcount::postgres
