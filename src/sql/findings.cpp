#include "sql/findings.hpp"

#include "counting/bytes.hpp"

namespace headcount::sql {

std::string pack_findings(const Reconciliation& run) {
  ByteWriter out;
  out.number(run.zones.size());
  for (const auto& [zone_id, live, recount] : run.zones) {
    out.text(zone_id);
    out.integer(live);
    out.integer(recount);
  }
  for (const std::string& person_id : run.people) out.text(person_id);
  return out.take();
}

void unpack_findings(std::string_view bytes, Reconciliation& run) {
  ByteReader in(bytes);
  run.zones.resize(in.length());
  for (Reconciliation::Zone& zone : run.zones) zone = {std::string(in.text()), in.integer(), in.integer()};
  while (!in.done()) run.people.emplace_back(in.text());
}

}  // namespace headcount::sql
