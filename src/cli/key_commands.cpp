#include "cli/key_commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "api/access/keys.hpp"
#include "cli/backend.hpp"
#include "cli/exit_status.hpp"
#include "cli/invitation.hpp"
#include "cli/serve_plan.hpp"
#include "cli/text_table.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "storage/sql_journal.hpp"
#include "storage/transfer.hpp"

namespace headcount {
namespace {

enum class KeyWork : std::uint8_t { reads, changes, may_create };

/// Prints what `work` returns, once every server on the database has taken in what it changed.
int with_keys(const KeysOptions& options, KeyWork kind,
              const std::function<Result<std::string>(const Tables&)>& work) {
  const Result<std::string> db = database_of(options.server);
  if (!db) return fail(db.error().message);
  if (is_file_name(*db)) require_file_name(*db);
  if (kind == KeyWork::may_create && is_file_name(*db) && !std::filesystem::exists(*db))
    fmt::print(stderr, "headcount: making a new database, {}; --db names another\n", printable(*db));
  const bool served =
      !is_file_name(*db) || std::filesystem::exists(std::filesystem::weakly_canonical(*db).string() + "-wal");
  const std::unique_ptr<sql::Database> database =
      open_database(*db, Sharing::guest, kind != KeyWork::may_create);
  sql::require_whole(*database);
  const Tables tables{*database};
  const Result<std::string> text = work(tables);
  if (!text) return fail(text.error().message);
  if (kind != KeyWork::reads && served) std::this_thread::sleep_for(Keyring::kPropagationDelay);
  return answer(*text, kDone);
}

Result<Key> key_of(const KeysOptions& options) {
  const auto* role = std::ranges::find(kRoleNames, files::folded(options.role));
  if (role == kRoleNames.end())
    return refuse("bad_value", fmt::format("--role must be one of: {}", fmt::join(kRoleNames, ", ")));
  Key key{.role = static_cast<Role>(role - kRoleNames.begin())};
  Result<void> read = store(key.name, required_id(options.name, "NAME"));
  // An empty variable in a script must not make a key for every site.
  if (read && options.one_site) read = store(key.site_id, required_id(options.site, "--site"));
  return read.map([&] { return key; });
}

std::string name_in(const KeysOptions& options) { return clean_id(options.name, "NAME").value_or(""); }

}  // namespace

int run_keys_add(const KeysOptions& options) {
  const Result<Key> key = key_of(options);
  if (!key) return fail(key.error().message);
  return with_keys(options, KeyWork::may_create, [&](const Tables& tables) {
    if (!key->site_id.empty() && key->site_id != kDefaultSite &&
        std::ranges::count(sql::journal_in(tables.database)->heads({}), key->site_id, &SiteHead::id) == 0)
      fmt::print(stderr, "headcount: there is no site {} yet; the key is for it once there is\n",
                 in_quotes(key->site_id));
    return add_key(tables.keys, *key, system_time()).map([](const std::string& secret) {
      return secret + '\n';
    });
  });
}

int run_keys_list(const KeysOptions& options) {
  return with_keys(options, KeyWork::reads, [&](const Tables& tables) {
    TextTable table({{"Name"}, {"Role"}, {"Site"}, {"Made"}, {"Revoked"}});
    json::array rows;
    for (const Key& key : tables.keys.contents().keys) {
      const json::value& row = rows.emplace_back(to_json(key));
      table.add({key.name, std::string(name_of(key.role)), key.site_id.empty() ? "(all)" : key.site_id,
                 id_in(row, "created_at"), id_in(row, "revoked_at")});
    }
    if (options.format == "json") return to_text(json::object{{"keys", std::move(rows)}}) + '\n';
    return rows.empty() ? "There are no keys, so the server is open to this machine and to no other.\n"
                        : table.text();
  });
}

int run_keys_revoke(const KeysOptions& options) {
  return with_keys(options, KeyWork::changes, [&](const Tables& tables) {
    return revoke_key(tables.keys, name_in(options), system_time()).map([&] {
      return fmt::format("The key {} is revoked, and its sessions have ended.\n",
                         in_quotes(name_in(options)));
    });
  });
}

int run_keys_invite(const KeysOptions& options) {
  ServeOptions server = options.server;
  const Result<http::ListenAddress> listen =
      complete(server).and_then([&] { return listen_address_of(server); });
  if (!listen) return fail(listen.error().message);
  if (!options.url.empty() && !options.url.starts_with("http://") && !options.url.starts_with("https://"))
    return fail("--url must start with https:// or http://");
  const std::string url = options.url.empty() ? url_of(*listen, !server.tls_cert.empty()) : options.url;
  return with_keys(options, KeyWork::changes, [&](const Tables& tables) {
    return key_named(tables.keys, name_in(options)).map([&](const Key& key) {
      return invitation_for(tables.keys, key, url);
    });
  });
}

}  // namespace headcount
