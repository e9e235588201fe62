// The disk and the clock.

#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/timex.h>
#include <unistd.h>

#include "cli/doctor/checks.hpp"
#include "storage/sqlite/backup.hpp"

namespace headcount::doctor {

namespace fs = std::filesystem;

void check_disk(Report& report, const fs::path& database) {
  const fs::path folder = fs::absolute(database).parent_path();
  struct statfs disk{};
  if (statfs(folder.c_str(), &disk) != 0 || access(folder.c_str(), W_OK) != 0) {
    return report.add(
        Severity::problem, "disk",
        fmt::format("Cannot write in {}: {}.", folder.string(), std::generic_category().message(errno)),
        "The server needs to, for the database and its log. Run this as the server's user.");
  }
  const auto type = static_cast<std::uint32_t>(disk.f_type);
  if (type == NFS_SUPER_MAGIC || type == SMB_SUPER_MAGIC || type == SMB2_SUPER_MAGIC ||
      type == CIFS_SUPER_MAGIC)
    report.add(Severity::problem, "disk", "The database is on a network file system.",
               "SQLite's locks are not safe there. Use a local disk, or PostgreSQL.");
  if (type == TMPFS_MAGIC)
    report.add(Severity::warning, "disk", "The database is in memory, on tmpfs.",
               "A restart of the machine loses it. Use a disk.");

  std::error_code none;
  const std::uintmax_t size = fs::is_regular_file(database, none) ? fs::file_size(database) >> 20U : 0;
  const std::uintmax_t free = disk.f_bavail * disk.f_frsize >> 20U;
  const std::string space = fmt::format("{} MiB are free, and the database takes {} MiB", free, size);
  if (free < std::max<std::uintmax_t>(1024, size)) {
    report.add(free < 100 ? Severity::problem : Severity::warning, "disk", "Only " + space + ".",
               "A full disk refuses events. Make room, or give each site a retention.");
  } else {
    report.pass(space);
  }
  if (const fs::file_status file = fs::status(database, none);
      fs::exists(file) && (file.permissions() & fs::perms::others_all) != fs::perms::none)
    report.add(Severity::warning, "disk", "Every user of this machine may open the database.",
               "It says where named people were. Use chmod 600.");
}

void check_file(Report& report, const fs::path& database) {
  sqlite::verify(database);
  report.pass("every page of the database and every block of events is whole");
}

void check_machine_clock(Report& report) {
  timex clock{};
  const int state = ntp_adjtime(&clock);
  if (state < 0)
    return report.add(Severity::note, "clock", "This process may not ask whether the clock is synchronised.",
                      "Look with timedatectl.");
  if (state != TIME_ERROR) return report.pass("the machine's clock is synchronised");
  report.add(Severity::warning, "clock", "Nothing keeps this machine's clock right.",
             "Stays end by it, and events more than 5 minutes ahead of it are rejected. Run chrony or "
             "systemd-timesyncd.");
}

}  // namespace headcount::doctor
