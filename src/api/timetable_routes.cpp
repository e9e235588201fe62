// Reading a site's classes from a file.

#include "api/roster_upload.hpp"
#include "api/routes.hpp"
#include "formats/class_json.hpp"
#include "formats/files/timetable_file.hpp"
#include "formats/files/timetable_merge.hpp"
#include "ingest/edits/amendments.hpp"

namespace headcount {
namespace {

std::vector<std::string> key_names_at(const Call& call, const std::string& site_id) {
  std::vector<std::string> names;
  for (const Key& key : call.services.keyring.store().contents().keys) {
    if (!key.revoked && (key.site_id.empty() || key.site_id == site_id)) names.push_back(key.name);
  }
  return names;
}

json::object timetable_change(const Classes& before, const files::TimetableMerge& merge) {
  constexpr std::size_t kMostListed = 1000;
  json::array differences;
  const auto list = [&](const std::string& id, const ClassSettings* was, const ClassSettings* now) {
    if (differences.size() == kMostListed) return;
    const auto shown = [](const ClassSettings* weekly) {
      return weekly ? json::value(to_json(*weekly)) : json::value();
    };
    differences.push_back({{"class", id}, {"before", shown(was)}, {"after", shown(now)}});
  };
  std::size_t added = 0;
  std::size_t changed = 0;
  std::size_t removed = 0;
  // What could be lost comes first, as the list may be cut short.
  for (const auto& [id, was] : before) {
    if (merge.classes.contains(id)) continue;
    ++removed;
    list(id, &was, nullptr);
  }
  for (const bool known : {true, false}) {
    for (const auto& [id, now] : merge.classes) {
      const auto was = before.find(id);
      if ((was != before.end()) != known || (known && was->second == now)) continue;
      ++(known ? changed : added);
      list(id, known ? &was->second : nullptr, &now);
    }
  }
  json::array warnings;
  for (const auto& [code, subject, message] : merge.warnings) {
    if (warnings.size() < kMostListed)
      warnings.push_back({{"code", code}, {"subject", subject}, {"message", message}});
  }
  return {{"classes", merge.ids.size()},
          {"added", added},
          {"changed", changed},
          {"removed", removed},
          {"lesson_changes", merge.changes.size() + merge.restored.size()},
          {"differences", std::move(differences)},
          {"warnings", std::move(warnings)}};
}

/// Returns the first day on which an upload may cancel or move the lessons that the site already has.
Date first_open_day(const Stores& stores, const SiteHead& head, std::optional<Instant> from) {
  if (from > head.clock)
    throw Refusal("bad_value", "from lies in the future; give the classes a first day instead");
  if (from.value_or(kNever) < head.kept_from) throw Refusal("beyond_retention", BeyondRetention(head).what());
  if (!from && head.events == 0 && !stores.lessons.has_results_before(head.key, kMaxDate)) return kMinDate;
  return head.rulebook->timezone().date_of(from.value_or(head.clock));
}

void store_lesson_changes(const Call& call, SiteKey site, const files::TimetableMerge& merge) {
  if (merge.changes.empty() && merge.restored.empty()) return;
  const LessonStore& lessons = call.services.stores.lessons;
  lessons.put_changes(site, merge.changes);
  for (const LessonChange& change : merge.restored) lessons.remove_change(site, change.class_id, change.date);
  call.audit("lessons_changed", {{"changed", merge.changes.size()}, {"restored", merge.restored.size()}});
}

Answer take_timetable(Call& call, bool replace) {
  const Stores& stores = call.services.stores;
  const std::shared_ptr<Site> site = call.site();
  const SiteHead first = site->head_at(stores.now());
  const std::optional<Instant> from = call.time("from", first.rulebook->timezone());
  const Date since = first_open_day(stores, first, from);
  const std::vector<std::string> key_names = key_names_at(call, site->id());
  files::MissingColumns missing;
  const files::ListedTimetable file =
      need_columns(files::read_timetable_file(call.request.body, list_options(call, replace), *first.rulebook,
                                              key_names, missing),
                   missing);

  files::TimetableMerge merge;
  json::object reply;
  const auto edit = [&](const SiteHead& head) {
    const std::vector<LessonChange> stored = stores.lessons.changes(head.key, {kMinDate, kMaxDate});
    merge = need_columns(
        files::merge_timetable(file, {*head.rulebook, stored, key_names, since, replace}, missing), missing);
    SiteSettings settings = head.rulebook->settings();
    reply = timetable_change(settings.classes, merge);
    settings.classes = merge.classes;
    return settings;
  };
  edit(first);
  if (call.flag("preview")) return http::json_response(reply);

  std::set<std::string> named = merge.ids;
  for (const auto& [id, versions] : first.rulebook->former_classes()) {
    if (replace) named.insert(id);
  }
  need(change_settings(call.services.writer, *site, edit, {from, std::move(named)}, call.actor()));
  store_lesson_changes(call, first.key, merge);
  return http::json_response(reply);
}

Answer post_timetable(Call& call) { return take_timetable(call, false); }
Answer put_timetable(Call& call) { return take_timetable(call, true); }

}  // namespace

Routes timetable_routes() {
  using enum Callers;
  using enum Route::Runs;
  const std::vector<std::string_view> parameters{"encoding", "date_order", "map", "group", "preview", "from"};
  return {{"POST", "/v1/sites/{site}/timetable", admins, parameters, as_edit, post_timetable},
          {"PUT", "/v1/sites/{site}/timetable", admins, parameters, as_edit, put_timetable}};
}

}  // namespace headcount
