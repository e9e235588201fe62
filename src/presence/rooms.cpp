#include "presence/rooms.hpp"

#include <algorithm>

#include "formats/json.hpp"

namespace headcount {

void Rooms::note(const PresenceChange& change) {
  if (change.person_id.empty()) return;
  const auto room = rooms_.try_emplace(change.zone_id).first;
  if (change.begins()) {
    room->second.members.insert(change.person_id);
  } else {
    room->second.members.erase(change.person_id);
  }
  note_member(room, change.person_id, !change.begins());
  drop_if_unused(room);
}

void Rooms::note_count(const std::string& zone_id, std::int64_t count) {
  const auto room = rooms_.try_emplace(zone_id).first;
  const bool fell = count < std::exchange(room->second.count, count);
  if (!room->second.watchers.empty()) (fell ? left_ : changed_).insert(zone_id);
  drop_if_unused(room);
}

void Rooms::note_member(const std::string& zone_id, const std::string& person_id) {
  const auto room = rooms_.find(zone_id);
  if (room != rooms_.end() && room->second.members.contains(person_id)) note_member(room, person_id);
}

void Rooms::note_member(Table::iterator room, const std::string& person_id, bool left) {
  if (room->second.watchers.empty()) return;
  // A socket that is further behind gets the whole list, which is then hardly longer.
  std::vector<std::string>& recent = room->second.recent;
  const std::size_t kept = std::clamp<std::size_t>(room->second.members.size(), 16, kMostMembersShown);
  if (recent.size() >= 2 * kept)
    recent.erase(recent.begin(), recent.end() - static_cast<std::ptrdiff_t>(kept));
  recent.push_back(person_id);
  ++room->second.version;
  (left ? left_ : changed_).insert(room->first);
}

void Rooms::stop_watching(const std::string& zone_id, Watcher watcher) {
  const auto room = rooms_.find(zone_id);
  room->second.watchers.erase(watcher);
  if (room->second.watchers.empty()) room->second.recent = {};
  drop_if_unused(room);
}

void Rooms::drop_if_unused(Table::iterator room) {
  if (room->second.count == 0 && room->second.members.empty() && room->second.watchers.empty())
    rooms_.erase(room);
}

std::vector<Rooms::Watcher> Rooms::watchers_of(const std::string& zone_id) const {
  const auto room = rooms_.find(zone_id);
  if (room == rooms_.end()) return {};
  return {room->second.watchers.begin(), room->second.watchers.end()};
}

absl::flat_hash_set<Rooms::Watcher> Rooms::all_watchers() const {
  absl::flat_hash_set<Watcher> all;
  for (const auto& [zone_id, room] : rooms_) all.insert(room.watchers.begin(), room.watchers.end());
  return all;
}

std::vector<Rooms::Watcher> Rooms::take_concerned(Steady::time_point now) {
  using namespace std::chrono_literals;
  for (const std::string& zone_id : std::exchange(left_, {})) {
    if (now >= busy_until_) {
      changed_.insert(zone_id);
    } else if (waiting_.try_emplace(zone_id, now + kDeparturesWait).second) {
      due_.emplace_back(now + kDeparturesWait, zone_id);
    }
  }
  for (; !due_.empty() && due_.front().first <= now; due_.pop_front()) {
    const auto zone = waiting_.find(due_.front().second);
    if (zone != waiting_.end() && zone->second <= now) changed_.insert(zone->first);
  }

  std::vector<Watcher> watchers;
  for (const std::string& zone_id : std::exchange(changed_, {})) {
    waiting_.erase(zone_id);
    std::ranges::copy(watchers_of(zone_id), std::back_inserter(watchers));
  }
  if (now >= second_began_ + 1s) {
    second_began_ = now;
    told_in_second_ = 0;
  }
  told_in_second_ += watchers.size();
  if (told_in_second_ >= kBusyWatchers) busy_until_ = second_began_ + 2s;
  return watchers;
}

bool Rooms::write_news(std::string& out, View& view, bool with_members, const DataOf& data_of) const {
  const Room& room = rooms_.at(view.zone_id);
  const bool shown = with_members && room.members.size() <= kMostMembersShown;
  const std::size_t missed = room.version - view.version;
  if (view.count == room.count && view.has_members == shown && (!shown || missed == 0)) return false;

  const auto write_list = [&](std::string_view name, const auto& ids, bool with_data) {
    out.append(",\"").append(name).append("\":[");
    for (const std::string& id : ids) {
      if (out.back() != '[') out += ',';
      write_json_string(out += with_data ? R"({"person_id":)" : "", id);
      if (!with_data) continue;
      const std::string_view data = data_of(view.zone_id, id);
      out.append(R"(,"data":)").append(data.empty() ? "null" : data) += '}';
    }
    out += ']';
  };
  write_json_string(out += R"({"zone_id":)", view.zone_id);
  write_json_number(out += R"(,"count":)", room.count);
  if (!shown) {
    out += R"(,"members":null)";
  } else if (!view.has_members || missed > room.recent.size()) {
    write_list("members", room.members, true);
  } else {
    std::vector<std::string> ids(room.recent.end() - static_cast<std::ptrdiff_t>(missed), room.recent.end());
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    const auto left =
        std::ranges::stable_partition(ids, [&](const std::string& id) { return room.members.contains(id); });
    write_list("joined", std::span(ids.begin(), left.begin()), true);
    write_list("left", left, false);
  }
  out += '}';
  view.version = room.version;
  view.count = room.count;
  view.has_members = shown;
  return true;
}

}  // namespace headcount
