#include "storage/blocks.hpp"

#include <map>

#include "counting/bytes.hpp"
#include "counting/overloaded.hpp"

namespace headcount {
namespace {

constexpr std::uint64_t kFormat = 2;
constexpr std::size_t kFullBlockBytes = std::size_t{256} * 1024;

// An event opens with its kind in the low three bits, and above them a bit for each thing that is so.
constexpr unsigned kKindMask = 7;
constexpr unsigned kOut = 1U << 3;
constexpr unsigned kStamped = 1U << 4;
constexpr unsigned kNewZone = 1U << 5;
constexpr unsigned kNewDevice = 1U << 6;
constexpr unsigned kNewTrace = 1U << 7;
constexpr unsigned kHasSeq = 1U << 8;
constexpr unsigned kHasEventId = 1U << 9;
constexpr unsigned kHasDeviceTime = 1U << 10;
constexpr unsigned kByCard = 1U << 11;
constexpr unsigned kHasSession = 1U << 12;
constexpr unsigned kHasExpiry = 1U << 13;
constexpr unsigned kNewTimeZone = 1U << 14;
constexpr unsigned kNewProvenance = 1U << 15;
constexpr unsigned kHasTtl = 1U << 16;
constexpr unsigned kInferred = 1U << 17;

void write_provenance(ByteWriter& out, const Provenance::Facts& facts) {
  out.text(facts.key);
  out.text(facts.upload);
  out.number(facts.voids.size());
  for (const Provenance::Voided& voided : facts.voids) {
    out.integer(voided.id);
    out.flag(voided.in_bulk);
  }
}

Provenance read_provenance(ByteReader& in) {
  Provenance::Facts facts{std::string(in.text()), std::string(in.text())};
  facts.voids.resize(in.length());
  for (Provenance::Voided& voided : facts.voids) voided = {in.integer(), in.flag()};
  return Provenance(std::move(facts));
}

unsigned head_of(const Event& event, const Event& previous) {
  auto head = static_cast<unsigned>(event.what.index());
  const auto set = [&](unsigned bit, bool so) { head |= so ? bit : 0; };
  set(kStamped, event.stamped);
  set(kNewZone, event.zone_id != previous.zone_id);
  set(kNewDevice, event.device_id != previous.device_id);
  set(kNewTrace, event.trace_id != previous.trace_id);
  set(kHasSeq, event.seq != 0);
  set(kHasEventId, !event.event_id.empty());
  set(kHasDeviceTime, event.device_time.has_value());
  set(kNewTimeZone, event.time_zone != previous.time_zone);
  set(kNewProvenance, event.provenance != previous.provenance);
  if (const auto* pass = std::get_if<Pass>(&event.what)) {
    set(kOut, pass->direction == Direction::out);
    set(kByCard, pass->by_card);
    set(kHasSession, !pass->session_id.empty());
    set(kHasExpiry, pass->expires_at.has_value());
    set(kHasTtl, pass->has_ttl);
    set(kInferred, pass->inferred);
  }
  return head;
}

void write_event(ByteWriter& out, const Event& event, const Event& previous) {
  const unsigned head = head_of(event, previous);
  out.number(head);
  out.duration(event.timestamp - previous.timestamp);
  if (head & kNewZone) out.text(event.zone_id);
  if (head & kNewDevice) out.text(event.device_id);
  if (head & kNewTrace) out.text(event.trace_id.view());
  if (head & kHasSeq) out.integer(event.seq);
  if (head & kHasEventId) out.text(event.event_id);
  if (head & kHasDeviceTime) out.instant(*event.device_time);
  if (head & kNewTimeZone) out.number(event.time_zone);
  if (head & kNewProvenance) write_provenance(out, event.provenance.facts());
  std::visit(Overloaded{
                 [&](const Pass& pass) {
                   out.text(pass.id);
                   if (head & kHasSession) out.text(pass.session_id);
                   if (head & kHasExpiry) out.duration(*pass.expires_at - event.timestamp);
                 },
                 [&](const RollCall& call) {
                   out.number(call.present.size());
                   for (const std::string& id : call.present) out.text(id);
                 },
                 [&](const Crossings& crossings) {
                   out.integer(crossings.in);
                   out.integer(crossings.out);
                 },
                 [&](const Totals& totals) {
                   out.integer(totals.in.value_or(-1));
                   out.integer(totals.out.value_or(-1));
                 },
                 [&](const Count& count) { out.integer(count.count); },
             },
             event.what);
}

void read_pass(ByteReader& in, unsigned head, Event& event) {
  Pass& pass =
      std::holds_alternative<Pass>(event.what) ? std::get<Pass>(event.what) : event.what.emplace<Pass>();
  pass.id = in.text();
  pass.direction = head & kOut ? Direction::out : Direction::in;
  pass.by_card = head & kByCard;
  pass.has_ttl = head & kHasTtl;
  pass.inferred = head & kInferred;
  pass.session_id = head & kHasSession ? in.text() : "";
  pass.expires_at = head & kHasExpiry ? std::optional(event.timestamp + in.duration()) : std::nullopt;
}

/// Turns `event` from the previous one into the next.
void read_event(ByteReader& in, Event& event) {
  const auto head = static_cast<unsigned>(in.below(kInferred << 1));
  event.timestamp += in.duration();
  event.stamped = head & kStamped;
  if (head & kNewZone) event.zone_id = in.text();
  if (head & kNewDevice) event.device_id = in.text();
  if (head & kNewTrace) event.trace_id = in.text();
  event.seq = head & kHasSeq ? in.integer() : 0;
  event.event_id = head & kHasEventId ? in.text() : "";
  event.device_time = head & kHasDeviceTime ? std::optional(in.instant()) : std::nullopt;
  if (head & kNewTimeZone) event.time_zone = static_cast<std::uint16_t>(in.below(UINT16_MAX));
  if (head & kNewProvenance) event.provenance = read_provenance(in);
  const auto total = [&] {
    const std::int64_t value = in.integer();
    return value < 0 ? std::nullopt : std::optional(value);
  };
  switch (head & kKindMask) {
    case 0:
      read_pass(in, head, event);
      return;
    case 1:
      for (std::string& id : event.what.emplace<RollCall>(std::vector<std::string>(in.length())).present)
        id = in.text();
      return;
    case 2:
      event.what = Crossings{in.integer(), in.integer()};
      return;
    case 3:
      event.what = Totals{total(), total()};
      return;
    case 4:
      event.what = Count{in.integer()};
      return;
    default:
      throw DamagedData("a stored event is of no known kind");
  }
}

}  // namespace

unsigned kinds_of(const Event& event) {
  unsigned kinds = bit_of(Among::all) | bit_of(event.from_sensor() ? Among::sensors : Among::people);
  if (event.stamped && event.has_identity()) kinds |= bit_of(Among::stamped_ids);
  const bool by_hand = std::holds_alternative<Count>(event.what) && event.device_id.empty();
  if (by_hand || std::holds_alternative<RollCall>(event.what)) kinds |= bit_of(Among::corrections);
  if (event.provenance.voided()) kinds |= bit_of(Among::voided);
  return kinds;
}

std::vector<Block> pack_blocks(std::span<const Event> events) {
  struct Filling {
    Block block;
    ByteWriter out;
    const Event* previous = nullptr;
  };
  std::vector<Block> blocks;
  const auto finish = [&](Filling& filling) {
    filling.block.bytes = with_checksum(filling.out.take());
    blocks.push_back(std::move(filling.block));
  };

  const Event blank;
  std::map<std::pair<Minute, bool>, Filling> open;
  auto entry = open.end();
  for (const Event& event : events) {
    const std::pair key(minute_of(event.timestamp), event.from_sensor());
    if (entry == open.end() || entry->first != key) entry = open.try_emplace(key).first;
    Filling& filling = entry->second;
    if (!filling.previous) filling.out.number(kFormat);
    write_event(filling.out, event, filling.previous ? *filling.previous : blank);
    filling.previous = &event;
    filling.block.minute = entry->first.first;
    filling.block.kinds |= kinds_of(event);
    ++filling.block.events;
    if (filling.out.bytes().size() < kFullBlockBytes) continue;
    finish(filling);
    open.erase(std::exchange(entry, open.end()));
  }
  for (auto& [key, filling] : open) finish(filling);
  return blocks;
}

bool unpack_block(std::string_view bytes, const std::function<bool(const Event&)>& visit) {
  ByteReader in(checked(bytes));
  const std::uint64_t format = in.below(kFormat + 1);
  for (Event event; !in.done();) {
    read_event(in, event);
    // The first format does not say which times had an offset, so any may have been local.
    if (format < kFormat) event.time_zone = !event.stamped || event.device_time ? Event::kAssumedTimeZone : 0;
    if (!visit(event)) return false;
  }
  return true;
}

std::string pack_bundle(std::span<const std::string> blocks) {
  ByteWriter out;
  for (const std::string& block : blocks) out.text(block);
  return with_checksum(out.take());
}

std::vector<std::string_view> unpack_bundle(std::string_view bytes, std::size_t blocks) {
  std::vector<std::string_view> found;
  for (ByteReader in(checked(bytes)); !in.done();) found.push_back(in.text());
  if (found.size() != blocks) throw DamagedData("a bundle has the wrong number of blocks");
  return found;
}

std::optional<std::string> edit_block(std::string_view bytes, const std::function<bool(Event&)>& edit) {
  ByteWriter out;
  out.number(kFormat);
  Event previous;
  bool changed = false;
  unpack_block(bytes, [&](Event event) {
    changed |= edit(event);
    write_event(out, event, previous);
    previous = std::move(event);
    return true;
  });
  return changed ? std::optional(with_checksum(out.take())) : std::nullopt;
}

std::optional<std::string> edit_bundle(std::string_view bytes, std::size_t blocks,
                                       const std::function<bool(Event&)>& edit) {
  std::vector<std::string> edited;
  bool changed = false;
  for (const std::string_view block : unpack_bundle(bytes, blocks)) {
    const std::optional<std::string> other = edit_block(block, edit);
    changed |= other.has_value();
    edited.emplace_back(other ? *other : block);
  }
  return changed ? std::optional(pack_bundle(edited)) : std::nullopt;
}

}  // namespace headcount
