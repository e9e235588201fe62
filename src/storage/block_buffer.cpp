// The functions of storage/block_rows.hpp that concern only `buffered_blocks`.

#include <map>

#include "storage/block_rows.hpp"

namespace headcount::sql {
namespace {

/// One site's part of the buffer, on its way into `blocks` and `sites`.
class Filing {
 public:
  /// Takes the site's rows in their order.
  void add(const Rows& row) {
    const Position position = row.integer(1);
    const Block block{minute_numbered(row.integer(2)), static_cast<unsigned>(row.integer(3))};
    const bool joins = !bundles_.empty() && position == bundles_.back().position + 1 &&
                       block.minute == bundles_.back().block.minute &&
                       block.kinds == bundles_.back().block.kinds &&
                       std::ssize(bundles_.back().parts) < kLongestBundle;
    // Readers take records in the order of their rows' positions, so a record of several blocks stays apart.
    if (!bundles_.empty() && position == bundles_.back().position) split_off_last_record();
    Bundle& bundle = joins && !last_has_several_ ? bundles_.back() : bundles_.emplace_back(block);
    last_has_several_ = position == position_;
    bundle.position = position_ = position;
    bundle.last_events = row.integer(4);
    bundle.block.events += bundle.last_events;
    bundle.parts.push_back(row.text(7));
    events_ += bundle.last_events;
    clock_ = row.instant(5);
    mark_ = row.integer(6);
  }

  void write(Connection& db, SiteKey site) && {
    for (Bundle& bundle : bundles_) {
      bundle.block.kinds |= (bundle.parts.size() - 1) << kBundleShift;
      bundle.block.bytes =
          bundle.parts.size() > 1 ? pack_bundle(bundle.parts) : std::move(bundle.parts.front());
      insert_block(db, site, bundle.position, bundle.block);
    }
    db.run(
        "UPDATE sites SET events = events + ?2, position = max(position, ?3), "
        "clock = iif(position < ?3, ?4, clock), mark = iif(position < ?3, ?5, mark) WHERE site = ?1",
        site, events_, position_, clock_, mark_);
  }

 private:
  struct Bundle {
    Block block;
    Position position = 0;
    std::int64_t last_events = 0;
    std::vector<std::string> parts;
  };

  void split_off_last_record() {
    Bundle& bundle = bundles_.back();
    if (bundle.parts.size() == 1) return;
    Bundle last{{bundle.block.minute, bundle.block.kinds, bundle.last_events},
                bundle.position--,
                bundle.last_events,
                {std::move(bundle.parts.back())}};
    bundle.parts.pop_back();
    bundle.block.events -= last.last_events;
    bundles_.push_back(std::move(last));
  }

  std::vector<Bundle> bundles_;
  bool last_has_several_ = false;
  Position position_ = 0;
  Instant clock_;
  std::int64_t events_ = 0, mark_ = 0;
};

bool has_buffered_blocks(Connection& db) {
  return db.buffers_blocks() && db.number("SELECT 1 FROM buffered_blocks LIMIT 1");
}

}  // namespace

void add_buffered_records(Connection& db, std::span<SiteHead> heads) {
  if (heads.empty() || !db.buffers_blocks()) return;
  std::map<SiteKey, SiteHead*> by_key;
  for (SiteHead& head : heads) by_key[head.key] = &head;
  // SQLite takes the bare columns from the row that has the maximum.
  for (const Query row = db.query("SELECT site, max(position), clock, sum(events), mark FROM buffered_blocks "
                                  "WHERE site BETWEEN ? AND ? GROUP BY site",
                                  by_key.begin()->first, by_key.rbegin()->first);
       row->next();) {
    SiteHead* head = by_key[row->integer(0)];
    if (!head) continue;
    head->events += row->integer(3);
    if (row->integer(1) < head->position) continue;
    head->position = row->integer(1);
    head->clock = row->instant(2);
    head->checksum = static_cast<LogChecksum>(row->integer(4));
  }
}

void flush_buffered_blocks(Connection& db) {
  if (!has_buffered_blocks(db)) return;
  std::map<SiteKey, Filing> sites;
  for (const Query row = db.query("SELECT site, position, minute, kinds, events, clock, mark, bytes FROM "
                                  "buffered_blocks ORDER BY block");
       row->next();)
    sites[row->integer(0)].add(*row);
  for (auto& [site, filing] : sites) std::move(filing).write(db, site);
  db.run("DELETE FROM buffered_blocks");
}

void flush_buffered_blocks(Database& database) {
  if (has_buffered_blocks(*database.read()))
    database.write(Database::Commit::lazy, [](Connection& db) { flush_buffered_blocks(db); });
}

}  // namespace headcount::sql
