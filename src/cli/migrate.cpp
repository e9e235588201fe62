#include "cli/migrate.hpp"

#include <fmt/format.h>

#include "cli/backend.hpp"
#include "cli/exit_status.hpp"
#include "cli/serve_options.hpp"
#include "formats/ids.hpp"
#include "storage/transfer.hpp"

namespace headcount {

int run_migrate(const MigrateOptions& options) {
  const Result<std::string> from = read_secret(options.from, "--from");
  const Result<std::string> to = read_secret(options.to, "--to");
  if (!from || !to) return fail((from ? to : from).error().message);
  if (from == to) return fail("--from and --to are the same database");
  try {
    const auto source = open_database(*from, Sharing::alone, true);
    const auto target = open_database(*to, Sharing::alone);
    const sql::Transferred done =
        sql::transfer(*source, *target, [](const std::string& news) { fmt::print(stderr, "{}\n", news); });
    return answer(
        fmt::format("Copied {} to {}, and verified it.\nsites: {}\nevents: {}\nrows: {}\n",
                    printable(source->name()), printable(target->name()), done.sites, done.events, done.rows),
        kDone);
  } catch (const std::runtime_error& error) {
    return fail(error.what());
  }
}

}  // namespace headcount
