#pragma once

#include <functional>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

/// Records in order of time, with a key for each period so that none grows for ever and old ones expire
/// whole. It is thread-safe.
class SlicedLog {
 public:
  struct Record {
    Time time;  ///< To the microsecond.
    std::string payload;
  };

  /// At most 100,000 slices may be kept.
  SlicedLog(Client client, std::string_view name, Periods slices = {.length = std::chrono::hours{1}});

  /// At the server's time. A resent call adds nothing twice.
  void append(std::string_view payload) const { async_append(payload).get(); }
  Task<> async_append(Text payload) const;
  /// False if the time's slice has expired. The time may be at most `keep` and one slice ahead.
  bool append_at(Time time, std::string_view payload) const { return async_append_at(time, payload).get(); }
  Task<bool> async_append_at(Time time, Text payload) const;

  /// From `from` up to `to`, oldest first and a part at a time, until `visit` returns false. Records of
  /// one process with equal times are in the order of their appends.
  void read(Time from, Time to, const std::function<bool(const Record&)>& visit) const {
    async_read(from, to, std::cref(visit)).get();
  }
  Task<> async_read(Time from, Time to, std::function<bool(const Record&)> visit) const;

 private:
  Client client_;
  std::string stem_;
  Periods slices_;
};

}  // namespace redkit
