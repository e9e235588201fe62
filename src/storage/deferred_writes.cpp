#include "storage/deferred_writes.hpp"

namespace headcount::sql {

Connection& DeferredWrites::snapshot() {
  if (!snapshot_) snapshot_ = database_.read();
  return *snapshot_;
}

std::vector<Value> DeferredWrites::keep(std::span<const Value> values) {
  std::vector<Value> kept(values.begin(), values.end());
  for (Value& value : kept) {
    if (auto* text = std::get_if<std::string_view>(&value.held)) *text = texts_.emplace_back(*text);
    if (auto* blob = std::get_if<Blob>(&value.held)) blob->bytes = texts_.emplace_back(blob->bytes);
  }
  return kept;
}

void DeferredWrites::run_with(const char* sql, std::span<const Value> values) {
  if (auto packed = pack_staged_write(staging_, sql, values)) {
    staged_.push_back(*std::move(packed));
  } else {
    writes_.emplace_back([sql, kept = keep(values)](Connection& db) { db.run_with(sql, kept); });
  }
}

void DeferredWrites::demand_with(const char* otherwise, const char* sql, std::span<const Value> values) {
  writes_.emplace_back(
      [otherwise, sql, kept = keep(values)](Connection& db) { db.demand_with(otherwise, sql, kept); });
}

void DeferredWrites::script(const std::string& sql) {
  writes_.emplace_back([sql](Connection& db) { db.script(sql); });
}

void DeferredWrites::guard(Guarded what, std::int64_t site) {
  writes_.emplace_back([what, site](Connection& db) { db.guard(what, site); });
}

void DeferredWrites::set_timeout(std::chrono::seconds timeout) {
  writes_.emplace_back([timeout](Connection& db) { db.set_timeout(timeout); });
}

void DeferredWrites::replay(Connection& db) const {
  for (const auto& write : writes_) write(db);
}

}  // namespace headcount::sql
