#include "counting/event.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "counting/bytes.hpp"
#include "counting/limits.hpp"
#include "counting/overloaded.hpp"
#include "counting/sessions.hpp"

namespace headcount {

Result<void> check_times(const Event& event, Instant now, Duration lead) {
  using std::chrono::ceil;
  using std::chrono::minutes;
  if (event.doubtful_time)
    return refuse("bad_time", "timestamp is not a Unix time in seconds or milliseconds since 2001");
  if (event.timestamp > now + lead) {
    return refuse(
        "ahead_of_clock",
        fmt::format("timestamp is {} minutes ahead of the clock, and at most {} minutes are allowed; "
                    "check the sender's clock and time zone",
                    ceil<minutes>(event.timestamp - now).count(), ceil<minutes>(lead).count()));
  }
  if (const auto* pass = std::get_if<Pass>(&event.what); pass && pass->expires_at.value_or(kNever) < kNever) {
    if (*pass->expires_at <= event.timestamp) {
      return refuse("bad_value", "expires_at must lie after the event's time");
    }
    if (*pass->expires_at > event.timestamp + kMaxStay) {
      return refuse("bad_value", fmt::format("expires_at must lie at most {} days after the event's time",
                                             kMaxStay.count()));
    }
  }
  return {};
}

std::string text_of(Fingerprint fingerprint) {
  return fmt::format("{:016x}{:016x}", fingerprint.first, fingerprint.second);
}

Fingerprint fingerprint_of(const Event& event) {
  thread_local ByteWriter out;
  out.clear();
  out.number(event.what.index());
  out.text(event.zone_id);
  out.flag(event.stamped);
  out.instant(event.stamped ? event.device_time.value_or(kNever) : event.timestamp);
  out.integer(event.seq);
  out.text(event.event_id);
  out.text(event.device_id);
  std::visit(Overloaded{
                 [&](const Pass& pass) {
                   out.text(pass.id);
                   out.flag(pass.by_card);
                   out.flag(pass.direction == Direction::in);
                   // The server adds that session to a stored pass, which is still the same event.
                   out.text(is_visit_session(pass.session_id) ? std::string_view() : pass.session_id);
                   if (!pass.expires_at) return;
                   out.instant(pass.has_ttl && event.stamped ? Instant(*pass.expires_at - event.timestamp)
                                                             : *pass.expires_at);
                 },
                 [](const RollCall& call) {
                   for (const std::string& id : call.present) out.text(id);
                 },
                 [](const Crossings& crossings) {
                   out.integer(crossings.in);
                   out.integer(crossings.out);
                 },
                 [](const Totals& totals) {
                   out.integer(totals.in.value_or(-1));
                   out.integer(totals.out.value_or(-1));
                 },
                 [](const Count& count) { out.integer(count.count); },
             },
             event.what);
  const XXH128_hash_t hash = XXH3_128bits(out.bytes().data(), out.bytes().size());
  return {hash.low64, hash.high64};
}

}  // namespace headcount
