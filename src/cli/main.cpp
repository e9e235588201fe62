// The command line. CLI11 is slow to compile, so no other file includes it: each command is a struct of
// options and a function that runs it.

#include <CLI/CLI.hpp>
#include <exception>
#include <string>
#include <vector>

#include "cli/apply.hpp"
#include "cli/backup_commands.hpp"
#include "cli/doctor_command.hpp"
#include "cli/erase_command.hpp"
#include "cli/exit_status.hpp"
#include "cli/import.hpp"
#include "cli/inquiries.hpp"
#include "cli/key_commands.hpp"
#include "cli/migrate.hpp"
#include "cli/profile.hpp"
#include "cli/repair_commands.hpp"
#include "cli/report.hpp"
#include "cli/roster.hpp"
#include "cli/send.hpp"
#include "cli/serve.hpp"
#include "cli/status.hpp"
#include "cli/timetable.hpp"
#include "cli/token_command.hpp"
#include "counting/overloaded.hpp"

/// jemalloc reads this. Without that thread, memory that a thread has freed stays resident while it is idle.
/// Without the last option, each commit's buffers of megabytes go back to the kernel and are faulted in
/// again.
extern "C" const char* const malloc_conf =
    "background_thread:true,max_background_threads:1,dirty_decay_ms:1000,oversize_threshold:0";

namespace headcount {
namespace {

/// Takes one value each time that it is given, so that a file's name may follow it.
CLI::Option* add_repeatable(CLI::App& command, const std::string& name, const std::string& shape,
                            std::vector<std::string>& values, const std::string& help) {
  const auto keep = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return command.add_option(name, keep, help)->type_name(shape)->take_all();
}

CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& shape,
                      std::string& value, const std::string& help) {
  return command.add_option(name, value, help)->type_name(shape)->capture_default_str();
}

void add_server_flags(CLI::App& command, ServerFlags& flags) {
  add_text(command, "--url", "URL", flags.url, "The running server")->envname("HEADCOUNT_URL");
  add_text(command, "--site", "ID", flags.site, "The site on it")->envname("HEADCOUNT_SITE");
  add_text(command, "--key", "KEY", flags.key, "Its key, or @FILE to read one")->envname("HEADCOUNT_KEY");
  add_text(command, "--ca-file", "FILE", flags.ca_file, "Trust this certificate for https")
      ->envname("HEADCOUNT_CA_FILE");
}

void add_settings_flags(CLI::App& command, std::string& path, std::string& timezone) {
  add_text(command, "--settings", "FILE", path, "The site's settings, in TOML");
  add_text(command, "--timezone", "TZ", timezone, "Such as Asia/Shanghai; else the settings', else UTC");
}

/// Those of logs and rosters alike.
void add_file_flags(CLI::App& command, std::vector<std::string>& map, std::string& date_order,
                    std::string& encoding) {
  add_repeatable(command, "--map", "FIELD=COLUMN", map,
                 "A column by name or number, or a template: {Date} {Time}");
  add_text(command, "--date-order", "ORDER", date_order,
           "ymd, dmy or mdy, if the file's own dates leave it open");
  add_text(command, "--encoding", "NAME", encoding, "Such as gbk, windows-1252 or utf-16");
}

void add_layouts_folder(CLI::App& command, std::string& folder) {
  add_text(command, "--layouts", "DIR", folder, "A folder of your own layouts")->envname("HEADCOUNT_LAYOUTS");
}

void add_reading_flags(CLI::App& command, ReadingFlags& flags, bool needs_file = true) {
  command.add_option("FILE", flags.paths, "CSV, xlsx, xls, JSON or NDJSON; - is standard input")
      ->required(needs_file)
      ->type_name("");
  command.option_defaults()->group("Reading flags (none is needed with ordinary column names)");
  files::LogOptions& options = flags.options;
  add_file_flags(command, options.mapping.map, options.date_order, options.encoding);
  add_repeatable(command, "--set", "FIELD=VALUE", options.mapping.set, "A constant: zone_id=lobby");
  add_repeatable(command, "--split", "COLUMN=PATTERN", options.mapping.split,
                 "Several fields from one column: Door={zone_id} ({direction})");
  add_repeatable(command, "--in", "VALUE", options.mapping.in, "How the file spells an entry");
  add_repeatable(command, "--out", "VALUE", options.mapping.out, "How the file spells an exit");
  add_repeatable(command, "--where", "COLUMN=VALUE", options.mapping.where,
                 "Keep only such rows; with != leave them out");
  command.add_flag("--anonymous", options.anonymous, "Rows have a direction and no person");
  command.add_flag("--alternate", options.alternate, "Rows have no direction: in, out, in within a period");
  add_text(command, "--sheet", "NAME", options.sheet, "Read only this sheet of a workbook");
  add_text(command, "--layout", "NAME", options.layout, "Read by this layout, by a .toml file, or by none");
  add_layouts_folder(command, flags.layouts_folder);
  add_text(command, "--save-layout", "FILE", flags.save_layout,
           "Save these flags as a layout, such as layouts/gym.toml");
}

/// Those with these keys, or else all.
void add_serve_settings(CLI::App& command, ServeOptions& options, const std::set<std::string>& keys = {}) {
  add_text(command, "--config", "FILE", options.config, "TOML with the flags of serve as keys")
      ->envname("HEADCOUNT_CONFIG");
  for (const ServeSetting& setting : serve_settings()) {
    if (!keys.empty() && !keys.contains(setting.key)) continue;
    const Overloaded add{
        [&](ServeSetting::Text text) {
          return add_text(command, setting.flag(), setting.shape, options.*text, setting.help);
        },
        [&](ServeSetting::List list) {
          return add_repeatable(command, setting.flag(), setting.shape, options.*list, setting.help);
        },
        [&](ServeSetting::Switch flag) {
          return command.add_flag(setting.flag(), options.*flag, std::string(setting.help));
        }};
    std::visit(add, setting.value)->each([&options, &setting](const std::string&) {
      options.given.insert(setting.key);
    });
  }
}

CLI::App* add_serve(CLI::App& app, ServeOptions& options) {
  CLI::App& command = *app.add_subcommand("serve", "Take events, keep the live count and show the dashboard");
  add_serve_settings(command, options);
  return command.footer(R"(Examples:
  headcount serve --demo
  headcount serve --lan
  headcount serve --db school.db --timezone Asia/Shanghai --listen 127.0.0.1:9000
  headcount serve --source 'mqtt://10.0.0.7/frigate/+/person?profile=frigate'
  headcount serve --db postgresql://headcount@10.0.0.5/headcount --redis redis://10.0.0.6

Each flag is also a variable, such as HEADCOUNT_LOG_LEVEL, and a key of the --config file, such as log_level.
A URL or a secret that is given as @FILE is read from that file.)");
}

CLI::App* add_migrate(CLI::App& app, MigrateOptions& options) {
  CLI::App& command =
      *app.add_subcommand("migrate", "Copy a database between SQLite and PostgreSQL, and verify it");
  add_text(command, "--from", "DB", options.from, "A SQLite file or postgresql://..., with no server on it")
      ->required();
  add_text(command, "--to", "DB", options.to, "A new one of either kind")->required();
  return command.footer(R"(Examples:
  headcount migrate --from headcount.db --to postgresql://headcount@10.0.0.5/headcount

After an interruption, the same command goes on where it stopped.)");
}

CLI::App* add_report(CLI::App& app, ReportOptions& options) {
  CLI::App& command =
      *app.add_subcommand("report", "Count people from log files, or report on a running server");
  add_settings_flags(command, options.settings_path, options.timezone);
  add_text(command, "--by", "STEP", options.by,
           "period (the default), all, hour, day, week, month or a duration such as 15m");
  add_text(command, "--from", "TIME", options.from,
           "The window's start; else that of the first event's period");
  add_text(command, "--to", "TIME", options.to, "The window's end, which is left out");
  add_text(command, "--range", "RANGE", options.range,
           "Or yesterday, last_week, last_month, 7d and the like");
  add_repeatable(command, "--at", "TIME", options.at, "Also show how many were inside then");
  add_text(command, "--format", "FORMAT", options.format, "table, json, csv, or html with charts")
      ->check(CLI::IsMember({"table", "json", "csv", "html"}).description(""));
  add_server_flags(command, options.server);
  command.add_flag("--open", options.open_only, "With --url, count only opening hours");
  add_reading_flags(command, options.reading, false);
  return command.footer(R"(Examples:
  headcount report doors.csv --timezone Asia/Shanghai
  headcount report march.xlsx --by week --format csv > weeks.csv
  headcount report doors.csv --format html > doors.html
  headcount report clock.csv --alternate --at '2026-03-14 10:05'
  headcount report gate.csv --anonymous --map direction=code --in 1 --out 0
  headcount report --url http://127.0.0.1:8080 --range last_week > week.html

Exit status: 0 if every row was read, 1 if some were rejected, 2 if a file needs a flag or cannot be read.)");
}

CLI::App* add_import(CLI::App& app, ImportOptions& options) {
  CLI::App& command = *app.add_subcommand("import", "Send log files to a running server; safe to repeat");
  add_server_flags(command, options.server);
  command.add_flag("--again", options.again, "Count rows that were voided, or imported with other flags");
  add_reading_flags(command, options.reading);
  return command.footer(R"(Examples:
  headcount import doors-*.csv
  headcount import visits.xlsx --site library --set zone_id=reading-room

Exit status: 0 if every row was taken, 1 if some were rejected, 2 if the import could not be finished.)");
}

void add_list_flags(CLI::App& command, ListUpload& options, const std::string& formats,
                    const std::string& replace) {
  command.add_option("FILE", options.path, formats + "; - is standard input")->required()->type_name("");
  add_server_flags(command, options.server);
  command.add_flag("--replace", options.reading.replace, replace);
  command.add_flag("--dry-run", options.dry_run, "Only show what would change");
  add_text(command, "--group", "GROUP", options.reading.group, "The group of the rows that name none");
  add_file_flags(command, options.reading.map, options.reading.date_order, options.reading.encoding);
}

CLI::App* add_timetable(CLI::App& app, ListUpload& options) {
  CLI::App& command = *app.add_subcommand("timetable", "Send a school's classes to a running server");
  add_list_flags(command, options, "CSV, xlsx or an .ics calendar",
                 "The file is the whole timetable; end the other classes");
  add_text(command, "--from", "DATE", options.from, "Back-date the change to this day");
  return command.footer(R"(Examples:
  headcount timetable autumn.xlsx --dry-run
  headcount timetable 3b.ics --group 3b

A row changes the class with its id, or else with its group and subject. Past lessons stay as they were.)");
}

CLI::App* add_roster(CLI::App& app, ListUpload& options) {
  CLI::App& command =
      *app.add_subcommand("roster", "Send people's names, groups and cards to a running server");
  add_list_flags(command, options, "CSV, xlsx, JSON or a OneRoster zip",
                 "The file is the whole truth for its columns; remove everyone else");
  add_text(command, "--from", "DATE", options.from, "Back-date the change to this day, or to always");
  return command.footer(R"(Examples:
  headcount roster class-3b.xlsx
  headcount roster staff.csv --replace --dry-run --map person_id=Login --map card_id=Fob

A file changes only the columns that it has. Without --replace, it only adds.)");
}

CLI::App* add_doctor(CLI::App& app, DoctorOptions& options) {
  CLI::App& command =
      *app.add_subcommand("doctor", "Check the settings, disk, clock, sources and Redis, and say what to do");
  add_serve_settings(command, options.server);
  command.add_flag("--quick", options.quick, "Do not read the whole database file");
  command.add_flag("--test-webhooks", options.test_webhooks, "Send each webhook a test");
  add_text(command, "--monitor", "DURATION", options.monitor,
           "Find hot keys by watching the traffic, which slows the server");
  command.add_option("--scan-keys", options.scan_keys, "The most keys to look at on each primary")
      ->type_name("N")
      ->capture_default_str();
  add_text(command, "--format", "FORMAT", options.format, "table or json")
      ->check(CLI::IsMember({"table", "json"}).description(""));
  return command.footer(R"(Examples:
  headcount doctor --config /etc/headcount/headcount.toml --test-webhooks
  headcount doctor --redis redis://127.0.0.1:6379
  headcount doctor --redis redis+sentinel://10.0.0.1,10.0.0.2/mymaster --monitor 3s

Exit status: 0 if there are at most warnings, 1 if there is a problem, 2 if Redis cannot be examined.)");
}

using Command = std::pair<const CLI::App*, std::function<int()>>;

/// Adds a command that asks a running server, and returns it with its options.
template <class Options>
std::pair<CLI::App&, Options&> add_client(CLI::App& app, std::vector<Command>& commands,
                                          int (*run_it)(const Options&), const std::string& name,
                                          const std::string& about, const std::string& footer) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand(name, about)->footer("Examples:" + footer);
  add_server_flags(command, options->server);
  add_text(command, "--format", "FORMAT", options->server.format, "table or json")
      ->check(CLI::IsMember({"table", "json"}).description(""));
  commands.emplace_back(&command, [options, run_it] { return run_it(*options); });
  return {command, *options};
}

void add_live_commands(CLI::App& app, std::vector<Command>& commands) {
  const std::string zone_help = "Only this zone and those below it";
  auto [status, status_options] =
      add_client(app, commands, run_status, "status",
                 "Show today's numbers, every zone's count, and what needs attention", R"(
  headcount status
  headcount status --zone library --format json

Exit status: 0 if all is well; 1 for a stale count, a silent device, an open alert or a source that is down;
2 if the server cannot be asked.)");
  add_text(status, "--zone", "ID", status_options.zone, zone_help);

  auto [watch, watch_options] =
      add_client(app, commands, run_watch, "watch", "Show the counts as they change, until Ctrl-C", R"(
  headcount watch --zone library
  headcount watch --format json >> counts.ndjson

Exit status: 0 after --changes, 2 if the server cannot be asked at the start.)");
  add_text(watch, "--zone", "ID", watch_options.zone, zone_help);
  watch.add_option("--changes", watch_options.changes, "End after so many views, the first included")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));

  auto [who, who_options] = add_client(app, commands, run_who, "who", "List the people who are inside", R"(
  headcount who --zone lab --at 10:05
  headcount who 1042 --at '2026-03-14 10:05'

Exit status: 0, or 1 if PERSON is not inside, or 2 if the server cannot be asked.)");
  who.add_option("PERSON", who_options.person, "Only the one with this id, else this name")->type_name("");
  add_text(who, "--zone", "ID", who_options.zone, zone_help);
  add_text(who, "--at", "TIME", who_options.at, "At a past moment");

  auto [send, send_options] = add_client(app, commands, run_send, "send", "Send an event", R"(
  headcount send in ann bob --zone lab
  headcount send out 7001 --card --zone lab --at '2026-03-14 16:30'
  headcount send present ann cat --zone lab    # exactly these are there
  headcount send count 12 --zone hall          # corrects a sensor's count
  headcount send crossings 3 1 --zone hall     # three in, one out
  headcount send - < events.ndjson

Exit status: 0 if every event was taken, 1 if some were rejected, 2 if none could be sent.)");
  // The first word stands alone, since CLI11 would split a JSON array that is given to a list.
  std::vector<std::string>& words = send_options.words;
  send.add_option_function<std::string>(
          "EVENT", [&words](const std::string& first) { words.insert(words.begin(), first); },
          "in, out, present, count or crossings; or JSON; or - for standard input")
      ->required()
      ->type_name("");
  send.add_option_function<std::vector<std::string>>(
          "VALUE", [&words](const auto& rest) { words.insert(words.end(), rest.begin(), rest.end()); },
          "Its people or its numbers")
      ->type_name("");
  add_text(send, "--zone", "ID", send_options.zone, "Where it happened");
  add_text(send, "--device", "ID", send_options.device, "The door or reader");
  add_text(send, "--at", "TIME", send_options.at, "When it happened, if not now");
  send.add_flag("--card", send_options.card, "The ids are cards'");
  send.add_flag("--correction", send_options.correction,
                "It puts a mistake right, so the audit log notes it");
}

void add_upkeep_commands(CLI::App& app, std::vector<Command>& commands) {
  auto [trace, trace_options] =
      add_client(app, commands, run_trace, "trace", "List events, and what each did to the count", R"(
  headcount trace ann
  headcount trace --zone library --from 2026-03-14 --to '2026-03-14 10:06'

Exit status: 0, or 1 if no event matches, or 2 if the server cannot be asked.)");
  trace
      .add_option("ID", trace_options.id,
                  "Of a person, a card, a device or a trace; or a name. Without one: today's")
      ->type_name("");
  add_text(trace, "--zone", "ID", trace_options.zone, "Only this zone's");
  add_text(trace, "--from", "TIME", trace_options.from, "The window's start");
  add_text(trace, "--to", "TIME", trace_options.to, "The window's end, which is left out");
  trace.add_option("--limit", trace_options.limit, "The most events")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000'000).description(""));

  auto [reconcile, reconcile_options] = add_client(app, commands, run_reconcile, "reconcile",
                                                   "Recount from the journal, and repair the live count", R"(
  headcount reconcile
  headcount reconcile --site library --full

Exit status: 0 if they agreed, 1 if there was a difference to repair, 2 if the server cannot be asked.)");
  reconcile.add_flag("--full", reconcile_options.full, "From the first event, not from stored history");

  auto [apply, apply_options] = add_client(app, commands, run_apply, "apply",
                                           "Give a site the settings of a file, and create it if need be", R"(
  headcount apply school.toml --dry-run
  headcount apply library.toml --site library --from 2026-03-01

If the file leaves out settings that the site has, it stops unless --merge or --replace is given.
Exit status: 0 if the site has the settings, 2 if they were refused.)");
  apply.add_option("FILE", apply_options.path, "TOML, or JSON if it ends in .json; - is standard input")
      ->required()
      ->type_name("");
  add_text(apply, "--from", "TIME", apply_options.from, "Recount from that period, not only the current one");
  CLI::Option* merge =
      apply.add_flag("--merge", apply_options.merge, "Keep the settings that the file leaves out");
  apply.add_flag("--replace", apply_options.replace, "Drop them, but for the time zone")->excludes(merge);
  apply.add_flag("--yes", apply_options.yes,
                 "Go ahead with a change that is questioned, such as a shorter retention");
  apply.add_flag("--dry-run", apply_options.dry_run, "Only show what would change");

  auto [erase, erase_options] =
      add_client(app, commands, run_erase, "erase", "Forget one person for good; the figures stay", R"(
  headcount erase 1042
  headcount erase 1042 --all-sites

Exit status: 0 if they were erased, 1 if nothing was found of them, 2 if the server cannot be asked.)");
  erase.add_option("PERSON", erase_options.person, "Their id")->required()->type_name("");
  erase.add_flag("--all-sites", erase_options.all_sites, "At every site that the key is for");
}

void add_token(CLI::App& app, std::vector<Command>& commands) {
  auto [token, options] = add_client(app, commands, run_token, "token",
                                     "Make a token with which a browser opens a presence socket", R"(
  headcount token ann --zone lobby --zone 'room-*' --members --data '{"name": "Ann"}'
  headcount token --secret

Exit status: 0, or 2 if the server refuses or cannot be asked.)");
  CLI::Option* person = token.add_option("PERSON", options.person, "Their id")->type_name("");
  add_repeatable(token, "--zone", "ID", options.zones,
                 "A zone that they may join; * at the end stands for any rest");
  token.add_flag("--members", options.members, "They see who else is there, and not only how many");
  add_text(token, "--data", "JSON", options.data, "An object that the other members are shown");
  add_text(token, "--ttl", "DURATION", options.ttl, "How long the token lasts, up to 24h");
  token.add_flag("--secret", options.secret, "Print the secret with which a backend signs its own tokens")
      ->excludes(person);
}

void add_selector_flags(CLI::App& command, SelectorFlags& flags) {
  add_text(command, "--ref", "REF", flags.ref, "One event, as `headcount trace` lists it");
  add_text(command, "--event-id", "ID", flags.event_id, "One event, by the id that its sender gave it");
  add_text(command, "--trace", "ID", flags.trace, "A whole request, or an import from `headcount uploads`");
  add_text(command, "--device", "ID", flags.device, "A device's events within a window");
  add_text(command, "--from", "TIME", flags.from, "The window's start");
  add_text(command, "--to", "TIME", flags.to, "The window's end, which is left out");
}

void add_repair_commands(CLI::App& app, std::vector<Command>& commands) {
  auto [take_back, void_options] =
      add_client(app, commands, run_void, "void", "Take events back, as if they had never come", R"(
  headcount void --ref e3d1f0a4b2c00a1b2c3d4
  headcount void --trace 4bf92f3577b34da6a3ce929d0e0e4736
  headcount void --device north-door --from '2026-03-14 08:00' --to '2026-03-14 12:00'
  headcount void --undo 1207

Exit status: 0 if it was done, 2 if no event matches or the server refuses.)");
  add_selector_flags(take_back, void_options.events);
  CLI::Option* list = take_back.add_flag("--list", void_options.list, "List the voids");
  CLI::Option* undo =
      add_text(take_back, "--undo", "ID", void_options.undo, "Have that void's events count again")
          ->check(CLI::Range(std::int64_t{0}, INT64_MAX).description(""))
          ->excludes(list);
  for (const char* name : {"--ref", "--event-id", "--trace", "--device", "--from", "--to"})
    take_back.get_option(name)->excludes(list)->excludes(undo);

  auto [move, move_options] = add_client(app, commands, run_move, "move",
                                         "Move a log that was read in the wrong time zone to the site's", R"(
  headcount move --trace 4bf92f3577b34da6a3ce929d0e0e4736
  headcount move --device reader-1 --from 2026-03-01 --read-in UTC

Correct the site's time zone first. Times that came with an offset stay, unless --read-in is given.
Exit status: 0 if events were moved, 1 if none needed to be, 2 if no event matches or the server refuses.)");
  add_selector_flags(move, move_options.events);
  add_text(move, "--read-in", "TZ", move_options.read_in,
           "The zone that they were read in, if they do not say");

  add_client(app, commands, run_uploads, "uploads", "List the logs that have been imported", R"(
  headcount uploads --site library

Exit status: 0, or 2 if the server cannot be asked.)");

  auto [clock, clock_options] =
      add_client(app, commands, run_clock, "clock", "Show the server's time, and confirm it after a jump", R"(
  headcount clock
  headcount clock --confirm

Exit status: 0 if the time is trusted, 1 if it is in doubt, 2 if the server cannot be asked.)");
  clock.add_flag("--confirm", clock_options.confirm, "The time is right: let retention go by it at once");
}

void add_keys(CLI::App& app, KeysOptions& options, std::vector<Command>& commands) {
  CLI::App& group = *app.add_subcommand("keys", "Make, list and revoke keys, also while the server runs");
  group.require_subcommand(1);
  CLI::App& add = *group.add_subcommand("add", "Make a key and print it, this once");
  CLI::App& list = *group.add_subcommand("list", "Show every key's name, role and site");
  CLI::App& revoke = *group.add_subcommand("revoke", "End a key, with its sessions and WebSockets");
  CLI::App& invite = *group.add_subcommand("invite", "Print a link and a QR code that sign one browser in");
  for (CLI::App* command : {&add, &revoke, &invite})
    command->add_option("NAME", options.name, "What the audit log calls the key")->required()->type_name("");
  add_text(add, "--role", "ROLE", options.role, "ingest, counts, teacher, staff or admin")->required();
  add_text(add, "--site", "ID", options.site, "Only for this site")->each([&](const std::string&) {
    options.one_site = true;
  });
  add_text(list, "--format", "FORMAT", options.format, "table or json")
      ->check(CLI::IsMember({"table", "json"}).description(""));
  add_text(invite, "--url", "URL", options.url, "Where that browser finds the server")
      ->envname("HEADCOUNT_URL");
  const std::string examples = R"(Examples:
  headcount keys add front-door --role ingest --site library
  headcount keys add lobby-sign --role counts
  headcount keys invite lobby-sign --url https://count.example.org
  headcount keys revoke front-door

ingest only sends events. counts sees numbers, never people. staff does both, and sees people.
admin also changes settings and rosters. teacher has numbers, musters and their own classes.)";
  group.footer(examples);
  for (const auto& [command, run_it] : {std::pair{&add, &run_keys_add},
                                        {&list, run_keys_list},
                                        {&revoke, run_keys_revoke},
                                        {&invite, run_keys_invite}}) {
    add_serve_settings(*command->footer(examples), options.server, {"db"});
    commands.emplace_back(command, [&options, run_one = run_it] { return run_one(options); });
  }
}

void add_backups(CLI::App& app, BackupOptions& options, std::vector<Command>& commands) {
  CLI::App& backup =
      *app.add_subcommand("backup", "Copy the SQLite database and verify the copy, also while it serves");
  backup.add_option("FILE", options.path, "A new file, or a folder to make one in")
      ->required()
      ->type_name("");
  backup.footer(R"(Examples:
  headcount backup monday.db --db school.db
  headcount backup /var/backups/headcount/ --config /etc/headcount/headcount.toml)");
  CLI::App& restore = *app.add_subcommand("restore", "Put a backup in the place of the SQLite database");
  restore.add_option("FILE", options.path, "The backup")->required()->type_name("");
  restore.footer(R"(Examples:
  headcount restore monday.db --db school.db

It refuses while a server has the database. What was there is kept beside it.)");
  for (CLI::App* command : {&backup, &restore}) add_serve_settings(*command, options.server, {"db"});
  commands.emplace_back(&backup, [&] { return run_backup(options); });
  commands.emplace_back(&restore, [&] { return run_restore(options); });
}

void add_profile(CLI::App& app, ProfileOptions& options, std::vector<Command>& commands) {
  CLI::App& group =
      *app.add_subcommand("profile", "Try, list and show the profiles that read devices' payloads");
  group.require_subcommand(1);
  CLI::App& test = *group.add_subcommand("test", "Show the events that a payload yields, one on each line");
  CLI::App& list = *group.add_subcommand("list", "Name every profile");
  CLI::App& show = *group.add_subcommand("show", "Print a profile, as a start for one of your own");
  test.add_option("NAME", options.name, "A profile's name, or a file that ends in .toml")
      ->required()
      ->type_name("");
  test.add_option("FILE", options.path, "The payload; - is standard input")->required()->type_name("");
  add_text(test, "--topic", "TOPIC", options.topic, "The topic that it came under");
  add_repeatable(test, "--query", "NAME=VALUE", options.query,
                 "A parameter of the URL that it was posted to");
  add_settings_flags(test, options.settings_path, options.timezone);
  show.add_option("NAME", options.name, "A profile's name")->required()->type_name("");
  for (CLI::App* command : {&test, &list, &show})
    add_text(*command, "--profiles", "DIR", options.folder, "A folder of your own profiles")
        ->envname("HEADCOUNT_PROFILES");
  const std::string examples = R"(Examples:
  headcount profile test axis payload.json
  echo 2 | headcount profile test frigate - --topic frigate/lobby/person
  headcount profile show xovis > profiles/mine.toml

Exit status: 0 if every event was read, 1 if some were rejected, 2 if the test could not be run.)";
  group.footer(examples);
  test.footer(examples);
  commands.emplace_back(&test, [&] { return run_profile_test(options); });
  commands.emplace_back(&list, [&] { return run_profile_list(options); });
  commands.emplace_back(&show, [&] { return run_profile_show(options); });
}

/// Without a mistyped flag's value, which may be a secret.
std::string unexpected_among(const std::vector<std::string>& extras) {
  std::string flags;
  std::string words;
  for (const std::string& extra : extras)
    (extra.starts_with('-') ? flags : words) += " " + extra.substr(0, extra.find_first_of("=:"));
  return "not expected:" + (flags.empty() ? words : flags) + "; --help lists what is";
}

int run(int argc, char** argv) {
  CLI::App app("Counts people from door events, exactly.", "headcount");
  app.set_version_flag("--version", "headcount " HEADCOUNT_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Each command has its own --help, with examples.");
  app.get_formatter()->column_width(28);

  ServeOptions serve;
  ReportOptions report;
  ImportOptions imports;
  ListUpload roster;
  ListUpload timetable;
  DoctorOptions doctor;
  MigrateOptions migrate;
  ProfileOptions profile;
  KeysOptions keys;
  BackupOptions backup;
  std::vector<Command> commands{{add_serve(app, serve), [&] { return run_serve(serve); }}};
  add_live_commands(app, commands);
  add_upkeep_commands(app, commands);
  add_repair_commands(app, commands);
  add_token(app, commands);
  commands.insert(commands.end(), {{add_report(app, report), [&] { return run_report(report); }},
                                   {add_import(app, imports), [&] { return run_import(imports); }},
                                   {add_roster(app, roster), [&] { return run_roster(roster); }},
                                   {add_timetable(app, timetable), [&] { return run_timetable(timetable); }},
                                   {add_doctor(app, doctor), [&] { return run_doctor(doctor); }},
                                   {add_migrate(app, migrate), [&] { return run_migrate(migrate); }}});
  add_keys(app, keys, commands);
  add_backups(app, backup, commands);
  add_profile(app, profile, commands);
  std::string layout_name, layouts_folder;
  CLI::App& layouts =
      *app.add_subcommand("layouts", "List the exports that need no flags, or print one's layout");
  layouts.add_option("NAME", layout_name, "A layout's name")->type_name("");
  add_layouts_folder(layouts, layouts_folder);
  layouts.footer(R"(Examples:
  headcount layouts
  headcount layouts zoom > layouts/mine.toml)");
  commands.emplace_back(&layouts, [&] { return run_layouts(layout_name, layouts_folder); });
  report.reading.command = imports.reading.command = {argv, argv + argc};

  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError&) {
    return fail(unexpected_among(app.remaining(true)));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kFailed;
  }
  for (const auto& [command, run_it] : commands) {
    if (command->parsed()) return run_it();
  }
  std::cerr << app.help();
  return kFailed;
}

}  // namespace
}  // namespace headcount

int main(int argc, char** argv) {
  try {
    return headcount::run(argc, argv);
  } catch (const std::exception& error) {
    return headcount::fail(error.what());
  }
}
