#include "cli/demo/school.hpp"

#include <fmt/format.h>

#include <array>

namespace headcount::demo {
namespace {

using namespace std::chrono_literals;

constexpr int kFloors = 3;
constexpr int kRoomsOnAFloor = 6;
constexpr int kPupilsInAGroup = 28;
constexpr int kStaff = 30;
constexpr int kFirstYear = 7;
constexpr int kFirstLunch = 2;

constexpr std::array kOrdinals{"first", "second", "third", "fourth", "fifth"};
constexpr std::array kSubjects{"Maths", "English", "Science", "History", "Art", "Music"};

constexpr std::array kGivenNames{"Amara", "Ben",   "Chloe", "Dev",   "Elif", "Finn",   "Grace", "Hugo",
                                 "Ines",  "Jonas", "Keira", "Leo",   "Maya", "Noor",   "Omar",  "Priya",
                                 "Quinn", "Rosa",  "Sami",  "Tess",  "Uma",  "Victor", "Wren",  "Yusuf",
                                 "Zoe",   "Arlo",  "Bea",   "Cyrus", "Dara"};
constexpr std::array kFamilyNames{"Abbott", "Banerjee", "Costa",  "Dubois", "Eriksen",  "Fischer",
                                  "Garcia", "Haddad",   "Ito",    "Jensen", "Kowalski", "Lopez",
                                  "Mensah", "Novak",    "Okafor", "Petrov", "Rossi",    "Silva",
                                  "Tanaka", "Usman",    "Vega",   "Walsh",  "Yilmaz"};
constexpr std::array kChineseFamilyNames{"王", "李", "张", "刘", "陈", "杨", "黄", "赵", "周", "吴", "林"};
constexpr std::array kChineseGivenNames{"子涵", "浩然", "欣怡", "宇轩", "思琪", "明",  "雨桐",
                                        "俊杰", "佳宁", "晨",   "一诺", "嘉禾", "若溪"};

/// The lists' lengths have no common factor, so no two people share a name.
std::string name_for(std::size_t number) {
  const auto pick = [&](const auto& names) { return names.at(number % names.size()); };
  return number % 5 == 0 ? fmt::format("{}{}", pick(kChineseFamilyNames), pick(kChineseGivenNames))
                         : fmt::format("{} {}", pick(kGivenNames), pick(kFamilyNames));
}

std::string group_at(int floor, int room) { return fmt::format("{}{:c}", kFirstYear + floor, 'A' + room); }
std::string room_at(int floor, int room) { return fmt::format("room-{}0{}", floor + 1, room + 1); }

}  // namespace

SiteSettings school_settings(const std::string& timezone, Date date) {
  using namespace std::chrono;
  const weekday today(date);
  std::vector<weekday> days{Monday, Tuesday, Wednesday, Thursday, Friday};
  if (today == Saturday || today == Sunday) days.push_back(today);
  SiteSettings site{.name = "Demo School", .timezone = timezone, .max_stay = 6h};
  site.zones = {{"main", {"Main building", "", 650}},
                {"library", {"Library", "main", 40}},
                {"canteen", {"Canteen", "main", 220}},
                {"staff-room", {"Staff room", "main", 40}},
                {"gym", {"Sports hall", "", 80}}};
  site.devices = {{"main-beam", {"Beam over the main door"}},
                  {"gym-beam", {"Beam over the sports hall's door"}}};
  for (int floor = 0; floor < kFloors; ++floor) {
    const std::string floor_id = fmt::format("floor-{}", floor + 1);
    site.zones[floor_id] = {fmt::format("Floor {}", floor + 1), "main", 200};
    for (int room = 0; room < kRoomsOnAFloor; ++room) {
      const std::string group = group_at(floor, room);
      site.zones[room_at(floor, room)] = {fmt::format("Room {}0{}", floor + 1, room + 1), floor_id, 32};
      for (int hour = 0; hour < std::ssize(kOrdinals); ++hour) {
        if (hour == kFirstLunch + floor) continue;
        const std::size_t subject = (room + hour) % kSubjects.size();
        site.classes[fmt::format("{}-{}", group, kOrdinals.at(hour))] = {
            .name = fmt::format("{} {}", group, kSubjects.at(subject)),
            .group = group,
            .zone_id = room_at(floor, room),
            .days = days,
            .start = kOpening + hours{hour} + 30min,
            .end = kOpening + hours{hour} + 80min,
            .from = date - kPast,
            .teacher = kFamilyNames.at(floor * kSubjects.size() + subject)};
      }
    }
  }
  for (const auto& [id, zone] : site.zones) {
    if (!id.starts_with("floor-")) site.devices[id + "-reader"] = {zone.name + " reader"};
  }
  return site;
}

std::vector<Member> school_roster() {
  std::vector<Member> members;
  const auto add = [&](std::string group) {
    const std::size_t number = members.size() + 1;
    members.push_back({std::to_string(1000 + number),
                       name_for(number),
                       {{std::move(group)}},
                       {{std::to_string(70000 + number)}}});
  };
  for (int pupil = 0; pupil < kFloors * kRoomsOnAFloor * kPupilsInAGroup; ++pupil) {
    const int room = pupil / kPupilsInAGroup;
    add(group_at(room / kRoomsOnAFloor, room % kRoomsOnAFloor));
  }
  for (int teacher = 0; teacher < kStaff; ++teacher) add("Staff");
  return members;
}

std::string room_of(const Member& member) {
  const std::string& group = member.memberships.front().group;
  return group == "Staff" ? "staff-room" : room_at(group[0] - '0' - kFirstYear, group[1] - 'A');
}

int lunch_of(const Member& member) {
  const std::string& group = member.memberships.front().group;
  return kFirstLunch + (group == "Staff" ? kFloors - 1 : group[0] - '0' - kFirstYear);
}

}  // namespace headcount::demo
