#include "cli/demo/school_day.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "cli/demo/school.hpp"
#include "formats/times.hpp"

namespace headcount::demo {
namespace {

constexpr int kLessons = 6;

/// Times are minutes after opening.
class Day {
 public:
  explicit Day(Instant opening) : opening_(opening), random_(opening.time_since_epoch().count()) {}

  bool chance(double share) { return between(0, 1) < share; }

  void add_person(const Member& person) {
    const int lunch = lunch_of(person);
    const std::string& card = person.cards.front().card_id;
    const std::string room = room_of(person);
    const double arrival = chance(0.05) ? between(34, 60) : (between(0, 27) + between(0, 27)) / 2;
    const int lessons = chance(0.15) ? kLessons - 1 : kLessons;
    const double departure = 20 + 60 * lessons + (chance(0.2) ? between(10, 90) : between(3, 15));
    // The beam sees everyone, also those who come in on another's swipe.
    beam("main", arrival, departure);
    if (!chance(0.02)) swipe(card, "main", "in", arrival);
    for (int lesson = 0; lesson < lessons; ++lesson) {
      const double start = std::max(30 + 60 * lesson - between(0, 7), arrival + 1);
      const double end = 80 + 60 * lesson + between(0, 2);
      swipe(card, lesson == lunch ? "canteen" : room, "in", start);
      if (const double away = between(start + 1, end - 16);
          lesson != lunch && end - start > 20 && chance(0.4)) {
        swipe(card, chance(0.7) ? "library" : "canteen", "in", away);
        swipe(card, room, "in", away + between(4, 15));
      }
      swipe(card, lesson == lunch ? "canteen" : room, "out", end);
    }
    if (!chance(0.01)) swipe(card, "main", "out", departure);
  }

  /// Someone with no badge.
  void add_visitor(const std::string& zone) {
    const double arrival = between(0, 200) + between(0, 200);
    beam(zone, arrival, arrival + between(15, 70));
  }

  void add_garbled() {
    send(between(20, 100),
         R"("device_id":"library-reader","zone_id":"library","card_id":"70001","direction":"?")");
  }

  std::vector<Swipe> finish() && {
    std::ranges::stable_sort(swipes_, {}, &Swipe::arrives);
    return std::move(swipes_);
  }

 private:
  double between(double least, double most) {
    return least + (most - least) * std::generate_canonical<double, 32>(random_);
  }

  Instant at(double minute) const {
    return opening_ + std::chrono::round<std::chrono::milliseconds>(
                          std::chrono::duration<double, std::ratio<60>>(minute));
  }

  void swipe(const std::string& card, const std::string& zone, std::string_view direction, double minute) {
    const std::string fields =
        fmt::format(R"("device_id":"{0}-reader","zone_id":"{0}","card_id":"{1}","direction":"{2}")", zone,
                    card, direction);
    send(minute, fields);
    if (direction == "in" && chance(0.03)) send(minute + between(0.01, 0.04), fields);
  }

  void beam(const std::string& zone, double in, double out) {
    send(in, fmt::format(R"("device_id":"{0}-beam","zone_id":"{0}","in":1)", zone));
    send(out, fmt::format(R"("device_id":"{0}-beam","zone_id":"{0}","out":1)", zone));
  }

  void send(double minute, const std::string& fields) {
    const std::string json = fmt::format(R"({{{},"timestamp":"{}"}})", fields, format_time(at(minute), {}));
    swipes_.push_back({at(minute + (chance(0.02) ? between(0.2, 3) : 0)), json});
    if (chance(0.02)) swipes_.push_back({at(minute + between(0.05, 1)), json});
  }

  Instant opening_;
  std::mt19937_64 random_;
  std::vector<Swipe> swipes_;
};

}  // namespace

std::vector<Swipe> school_day(std::span<const Member> people, Instant opening, double turnout) {
  Day day(opening);
  for (const Member& person : people) {
    if (day.chance(turnout)) day.add_person(person);
  }
  for (int visitor = 0; visitor < 400; ++visitor) {
    if (day.chance(turnout)) day.add_visitor(visitor % 6 == 0 ? "main" : "gym");
  }
  day.add_garbled();
  return std::move(day).finish();
}

}  // namespace headcount::demo
