// The bytes are the id, and then each move. They are never stored, so zones go by their numbers.

#include "live/person_record.hpp"

namespace headcount {
namespace {

ByteWriter& scratch_writer() {
  thread_local ByteWriter out;
  out.clear();
  return out;
}

}  // namespace

PersonRecord::PersonRecord(std::string_view id) {
  ByteWriter& out = scratch_writer();
  out.text(id);
  set(out.bytes());
}

PersonRecord::~PersonRecord() {
  if (spilled()) delete[] spill().bytes;
}

void PersonRecord::set(std::string_view packed) {
  const PersonRecord old = std::move(*this);
  if (packed.size() < room_.size()) {
    packed.copy(room_.data(), packed.size());
    room_.back() = static_cast<char>(packed.size());
    return;
  }
  const Spill spill{new char[packed.size()], packed.size()};
  packed.copy(spill.bytes, spill.size);
  std::memcpy(room_.data(), &spill, sizeof spill);
  room_.back() = kSpilled;
}

Whereabouts PersonRecord::load() const {
  Whereabouts whereabouts;
  if (bytes().empty()) return whereabouts;
  ByteReader in(bytes());
  in.text();
  for (Instant base; !in.done();) {
    Move& move = whereabouts.append();
    move.zone = static_cast<ZoneIndex>(in.number());
    read_all_but_zone(in, move, base);
    base = move.time;
  }
  return whereabouts;
}

void PersonRecord::store(const Whereabouts& whereabouts) {
  ByteWriter& out = scratch_writer();
  out.text(id());
  for (Instant base; const Move& move : whereabouts.moves()) {
    out.number(move.zone);
    write_all_but_zone(out, move, std::exchange(base, move.time));
  }
  set(out.bytes());
}

}  // namespace headcount
