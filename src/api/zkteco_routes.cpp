// ZKTeco's push protocol, whose paths are fixed in the reader. It sends its punches again until it reads OK.

#include <fmt/format.h>

#include "api/routes.hpp"
#include "ingest/intake/intake.hpp"

namespace headcount {
namespace {

std::shared_ptr<Site> site_of_reader(Call& call) {
  call.arguments = {listed_reader(call).site_id};
  return call.site();
}

http::Response text(std::string body) { return {200, "text/plain", std::move(body)}; }

/// Records that the reader is alive, and then replies.
Answer hear(Call& call, const std::string& reply) {
  Submission submission{.site = site_of_reader(call), .alive = {call.id("SN")}};
  submission.done = reply_later(call, [reply](const Receipt&) { return text(reply); });
  call.services.writer.submit(std::move(submission));
  return std::nullopt;
}

std::chrono::minutes offset_of_site(Call& call) {
  const TimeZone zone = site_of_reader(call)->state()->head.rulebook->timezone();
  return std::chrono::duration_cast<std::chrono::minutes>(zone.offset_at(call.services.stores.now()));
}

/// A reader takes a value between -12 and 12 for hours, and one beyond 60 either way for minutes.
std::int64_t time_zone_option(std::chrono::minutes offset) {
  const auto hours = std::chrono::duration_cast<std::chrono::hours>(offset);
  return hours == offset && std::chrono::abs(hours).count() < 12 ? hours.count() : offset.count();
}

Answer handshake(Call& call) {
  // The reader sets its clock from the reply's Date and TimeZone, and with no TimeZone assumes one of its
  // own.
  const std::chrono::minutes offset = offset_of_site(call);
  call.services.reader_clocks->set(call.id("SN"), offset);
  // No stamp asks for all the punches that it holds, of which those that are here already are duplicates.
  return hear(
      call,
      fmt::format("GET OPTION FROM: {}\nATTLOGStamp=None\nOPERLOGStamp=9999\nErrorDelay=30\nDelay=30\n"
                  "TransInterval=1\nTransFlag=TransData AttLog\nTimeZone={}\nRealtime=1\nEncrypt=None\n",
                  call.id("SN"), time_zone_option(offset)));
}

Answer poll(Call& call) {
  const std::chrono::minutes offset = offset_of_site(call);
  if (!call.services.reader_clocks->set(call.id("SN"), offset)) return hear(call, "OK");
  // CHECK has the reader shake hands again. A command's id only has to differ from earlier ones.
  const auto id = std::chrono::floor<std::chrono::seconds>(call.services.stores.now()).time_since_epoch();
  return hear(call, fmt::format("C:{}:CHECK\n", id.count()));
}

Answer command_result(Call& call) { return hear(call, "OK"); }

Answer punches(Call& call) {
  const std::shared_ptr<Site> site = site_of_reader(call);
  const auto tally = [](const Receipt& receipt) {
    return text(fmt::format("OK: {}", receipt.accepted + receipt.duplicates + std::ssize(receipt.rejected)));
  };
  call.services.intake.take_later(site, {std::move(call.request.body), {"", call.target.query}},
                                  {"ingest/zkteco", "zkteco"}, reply_later(call, tally));
  return std::nullopt;
}

}  // namespace

const ListedDevice& listed_reader(const Call& call) {
  const ListedDevices& listed = call.services.listed_devices;
  if (!listed.has_profile(kZktecoProfile))
    throw Refusal("not_found", "this route is off; --zkteco SERIAL@ADDRESS lets a reader use it");
  const std::string serial = call.id("SN");
  if (const ListedDevice* reader = listed.find_reader(call.request.peer, serial)) return *reader;
  throw Refusal("forbidden",
                fmt::format("--zkteco lists no reader {} at {}", in_quotes(serial), call.request.peer));
}

Routes zkteco_routes() {
  using enum Callers;
  using enum Route::Runs;
  using enum Route::Needs;
  return {{"GET", "/iclock/cdata", readers, {"*"}, at_once, handshake, a_permit},
          {"POST", "/iclock/cdata", readers, {"*"}, on_worker, punches, a_permit},
          {"GET", "/iclock/getrequest", readers, {"*"}, at_once, poll, a_permit},
          {"POST", "/iclock/devicecmd", readers, {"*"}, at_once, command_result, a_permit}};
}

}  // namespace headcount
