#include "sql/stores.hpp"

namespace headcount::sql {
namespace {

class SqlDevices final : public DeviceStore {
 public:
  explicit SqlDevices(Database& database) : database_(database) {}

  void add(const DeviceCounts& counts, std::optional<std::int64_t> batch) override {
    if (counts.empty()) return;
    // Redis forgets a batch once this returns.
    database_.write(batch ? Database::Commit::synced : Database::Commit::lazy, [&](Connection& db) {
      if (batch &&
          !db.number("UPDATE facts SET device_batch = ?1 WHERE device_batch < ?1 RETURNING 1", *batch))
        return;
      for (const auto& [device, count] : counts) {
        db.run(
            "INSERT INTO devices SELECT site, ?2, ?3, ?4, ?5 FROM sites WHERE site = ?1 "
            "ON CONFLICT (site, device_id) DO UPDATE SET accepted = devices.accepted + ?3, "
            "duplicates = devices.duplicates + ?4, rejected = devices.rejected + ?5",
            device.first, device.second, count.accepted, count.duplicates, count.rejected);
      }
    });
  }

  DeviceCounts read(SiteKey site, const std::string& after, std::size_t limit) override {
    const Database::Lent db = database_.read();
    DeviceCounts counts;
    for (const Query row = db->query("SELECT device_id, accepted, duplicates, rejected FROM devices "
                                     "WHERE site = ? AND device_id > ? ORDER BY device_id LIMIT ?",
                                     site, after, static_cast<std::int64_t>(limit));
         row->next();) {
      counts[{site, row->text(0)}] = {row->integer(1), row->integer(2), row->integer(3)};
    }
    return counts;
  }

 private:
  Database& database_;
};

}  // namespace

std::unique_ptr<DeviceStore> devices_in(Database& database) { return std::make_unique<SqlDevices>(database); }

}  // namespace headcount::sql
