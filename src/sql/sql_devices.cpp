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
        const Contact& contact = count.contact;
        // As Contact::merge.
        db.run(
            "INSERT INTO devices SELECT site, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM sites WHERE site = ?1 "
            "ON CONFLICT (site, device_id) DO UPDATE SET accepted = devices.accepted + ?3, "
            "duplicates = devices.duplicates + ?4, rejected = devices.rejected + ?5, "
            "clock_skew = CASE WHEN ?6 < devices.last_contact THEN coalesce(devices.clock_skew, "
            "excluded.clock_skew) "
            "ELSE coalesce(excluded.clock_skew, devices.clock_skew) END, "
            "zone_id = CASE WHEN ?8 = '' OR (?6 < devices.last_contact AND devices.zone_id <> '') THEN "
            "devices.zone_id ELSE ?8 END, "
            "last_contact = CASE WHEN ?6 < devices.last_contact THEN devices.last_contact ELSE ?6 END",
            device.first, device.second, count.accepted, count.duplicates, count.rejected, contact.time,
            contact.clock_skew ? Value(contact.clock_skew->count()) : Value(), contact.zone_id);
      }
    });
  }

  DeviceCounts read(SiteKey site, const std::string& after, std::size_t limit) override {
    const Database::Lent db = database_.read();
    DeviceCounts counts;
    for (const Query row = db->query("SELECT device_id, accepted, duplicates, rejected, last_contact, "
                                     "clock_skew, zone_id FROM devices "
                                     "WHERE site = ? AND device_id > ? ORDER BY device_id LIMIT ?",
                                     site, after, static_cast<std::int64_t>(limit));
         row->next();) {
      const auto skew = row->null(5) ? std::nullopt : std::optional(Duration{row->integer(5)});
      counts[{site, row->text(0)}] = {
          row->integer(1), row->integer(2), row->integer(3), {row->instant(4), skew, row->text(6)}};
    }
    return counts;
  }

 private:
  Database& database_;
};

}  // namespace

std::unique_ptr<DeviceStore> devices_in(Database& database) { return std::make_unique<SqlDevices>(database); }

}  // namespace headcount::sql
