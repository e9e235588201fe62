#include "counting/presence_change.hpp"

namespace headcount {
namespace {

// A change opens with its kind in the low three bits.
constexpr unsigned kKindMask = 7;
constexpr unsigned kOtherZone = 1U << 3;
constexpr unsigned kOtherPerson = 1U << 4;

}  // namespace

void ChangeWriter::add(const PresenceChange& change) {
  const bool other_zone = change.zone_id != last_.zone_id;
  const bool other_person = change.person_id != last_.person_id;
  out_.number(static_cast<unsigned>(change.kind) | (other_zone ? kOtherZone : 0) |
              (other_person ? kOtherPerson : 0));
  out_.duration(change.time - last_.time);
  if (other_zone) out_.text(change.zone_id);
  if (other_person) out_.text(change.person_id);
  last_ = change;
  ++size_;
}

std::string ChangeWriter::take() {
  last_ = {};
  size_ = 0;
  return with_checksum(out_.take());
}

void read_changes(std::string_view bytes, const std::function<void(const PresenceChange&)>& visit) {
  PresenceChange change;
  for (ByteReader in(checked(bytes)); !in.done();) {
    const std::size_t head = in.below(kOtherPerson << 1);
    if ((head & kKindMask) >= PresenceChange::kNames.size())
      throw DamagedData("a stored change is of no known kind");
    change.kind = static_cast<PresenceChange::Kind>(head & kKindMask);
    change.time += in.duration();
    if (head & kOtherZone) change.zone_id = in.text();
    if (head & kOtherPerson) change.person_id = in.text();
    visit(change);
  }
}

}  // namespace headcount
