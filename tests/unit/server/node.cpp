#include "server/node.hpp"

#include <numeric>

#include "ingest/amendments.hpp"

namespace headcount {

void FaultyJournal::append(std::span<const Record> records) {
  if (appends_fail) throw StoreError("the disk is full");
  ++appends;
  real->append(records);
}

void FaultyJournal::read_tail(const Standpoint& site, Position after,
                              const std::function<void(Position, std::span<const Event>)>& visit) {
  real->read_tail(site, after, [&](Position position, std::span<const Event> events) {
    events_read += std::ssize(events);
    visit(position, events);
  });
}

void FaultyJournal::scan(const Standpoint& site, const Scan& scan,
                         const std::function<bool(const Event&)>& visit) {
  if (scans_fail) throw StoreError("the disk cannot be read");
  real->scan(site, scan, [&](const Event& event) {
    ++events_read;
    return visit(event);
  });
}

Node::Node(const SiteSettings& settings, Instant now, SlicePolicy slicing) : now_(now) {
  journal_.real = sqlite::journal_in(database_);
  stores_.emplace(Stores{journal_, *logbook_, live_, *checkpoints_, *history_, *sketches_,
                         [this] { return now_.load(); }, slicing});
  journal_.create_site(std::string(kDefaultSite), settings, now);
  restart();
}

void Node::restart_at(Instant now) {
  writer_.reset();
  now_ = now;
  writer_.emplace(*stores_, sites_.emplace());
  site_ = sites_->find(kDefaultSite);
}

void Node::move_clock(Instant now) {
  writer_->run([&](Committer& committer) {
    now_ = now;
    committer.tick();
  });
}

Submission Node::submission(const std::vector<Event>& events, std::function<void(Result<Receipt>)> done) {
  Submission submission{.site = site_,
                        .events = events,
                        .indexes = std::vector<std::int64_t>(events.size()),
                        .done = std::move(done)};
  std::iota(submission.indexes.begin(), submission.indexes.end(), 0);
  return submission;
}

Result<Receipt> Node::try_send(const std::vector<Event>& events, bool admit) {
  const auto receipt = std::make_shared<std::promise<Result<Receipt>>>();
  Submission sent =
      submission(events, [receipt](Result<Receipt> result) { receipt->set_value(std::move(result)); });
  sent.admit = admit;
  std::future<Result<Receipt>> answer = receipt->get_future();
  writer_->submit(std::move(sent));
  return answer.get();
}

void Node::change(const SiteSettings& settings, std::optional<Instant> from) {
  writer_
      ->run([&](Committer& committer) {
        return change_settings(committer, *site_, settings, from).map([] { return true; });
      })
      .value();
}

void Node::enrol(const std::vector<Member>& members) {
  writer_
      ->run([&](Committer& committer) {
        return change_roster(committer, *site_, {members}).map([] { return true; });
      })
      .value();
}

void Node::save_checkpoint() { checkpoints_->save(site_->key(), live().checkpoint()); }

void Node::roll_up(int steps) {
  Rollup rollup(journal_, *history_, site_->standpoint(now_), stores_->slicing);
  while (steps-- > 0 && rollup.step()) {
  }
}

Stats Node::stats(const Subject& subject, Window window, Step step) {
  Past snapshot = past();
  return stats_of(snapshot, subject, window, step, stores_->slicing).value();
}

}  // namespace headcount
