#include "ingest/intake/intake.hpp"

#include <algorithm>
#include <future>

#include "ingest/audit_entries.hpp"
#include "ingest/intake/batch.hpp"

namespace headcount {
namespace {

/// Gives the punches their directions under the site's write lock, so that no pass can come between, and
/// commits.
Result<Receipt> commit_punches(const Stores& stores, Writer& writer, const Batch& batch,
                               Submission submission) {
  const std::shared_ptr<Site> site = submission.site;
  std::optional<StoredPasses> stored;
  stored.emplace(stores.journal, site->state()->head, batch.punches_of(submission, stores.now()));
  return writer.run(*site, [&](SiteWriter& locked) {
    const SiteHead head = locked.head();
    const bool same_settings = &submission.read_under->settings() == &head.rulebook->settings();
    submission.read_again_if_outdated(head.rulebook);
    const Punches punches = batch.punches_of(submission, head.clock);
    if (!same_settings || !stored->can_reach(head)) stored.emplace(stores.journal, head, punches);
    Alternation alternation = alternate(punches, stored->up_to(head), head.rulebook);
    std::vector<Event> sent;
    if (!alternation.turned.empty()) sent = submission.events;
    Batch::drop_as_duplicates(submission, alternation.repeats);
    const std::string actor = submission.actor;
    Result<Receipt> receipt = locked.commit(std::move(submission));
    if (receipt && !sent.empty())
      alternation.turned = wrongly_turned({sent, punches.undirected, punches.now},
                                          stored->up_to(locked.head()), head.rulebook);
    if (!receipt || alternation.turned.empty()) return receipt;

    // If this fails, the sender gets no answer, and its retry comes here again.
    const Rewrite turning = turning_of(alternation.turned);
    locked.commit_and_recount(
        EventEdit{turning},
        {.recount_from = turning.scan.window.from,
         .audit = {audit_entry(actor, "punches_turned", {{"events", alternation.turned.size()}})}});
    receipt->version = locked.head().position;
    return receipt;
  });
}

}  // namespace

Result<void> Intake::check_ready(const Origin& origin) const {
  if (!stores_.clock.agrees()) return refuse("unavailable", "this node's clock disagrees with PostgreSQL's");
  if (writer_.failing()) return refuse("unavailable", "writes are refused until the database recovers");
  if (origin.profile.empty()) return {};
  return profiles_.find(origin.profile).map([](const auto&) {});
}

Result<Receipt> Intake::take(const std::shared_ptr<Site>& site, std::span<const Delivery> deliveries,
                             const Origin& origin, std::span<const std::int64_t> replaced) {
  const auto answer = std::make_shared<std::promise<Result<Receipt>>>();
  std::future<Result<Receipt>> receipt = answer->get_future();
  submit(site, deliveries, origin, replaced,
         [answer](Result<Receipt> result) { answer->set_value(std::move(result)); });
  return receipt.get();
}

void Intake::take_later(const std::shared_ptr<Site>& site, Delivery delivery, Origin origin,
                        std::function<void(Result<Receipt>)> done) {
  const auto kept = std::make_shared<std::pair<Delivery, Origin>>(std::move(delivery), std::move(origin));
  submit(site, {&kept->first, 1}, kept->second, {},
         [kept, tell = std::move(done)](Result<Receipt> receipt) { tell(std::move(receipt)); });
}

void Intake::submit(const std::shared_ptr<Site>& site, std::span<const Delivery> deliveries,
                    const Origin& origin, std::span<const std::int64_t> replaced,
                    std::function<void(Result<Receipt>)> done) {
  const Result<profiles::SharedProfile> profile =
      origin.profile.empty() ? nullptr : profiles_.find(origin.profile);
  if (!profile) return done(refuse(profile.error()));
  const auto batch = std::make_shared<Batch>(stores_, site, deliveries, origin, *profile);
  Submission submission{
      .site = site,
      .receipt = {.trace_id = origin.trace_id},
      .hears_devices = std::ranges::any_of(
          deliveries, [](const Delivery& each) { return !each.received && !each.retained; }),
      .lists_rejections = false,
      .actor = origin.actor,
      .resends_all = origin.profile == "zkteco",
      .replayed = !replaced.empty(),
      .trusts_old_times = origin.clock == Origin::Clock::device,
      .cursor = origin.cursor,
      .reader = [batch](Submission& into) { batch->read_into(into); },
      .read_under = site->state()->head.rulebook};
  auto finish = [batch, replaced, tell = std::move(done)](Result<Receipt> receipt) {
    if (receipt) {
      if (Result<void> kept = batch->finish(*receipt, replaced); !kept) receipt = refuse(kept.error());
    }
    tell(std::move(receipt));
  };
  Result<Receipt> receipt;
  try {
    batch->read_into(submission);
    if (batch->punches_of(submission, stores_.now()).undirected.empty()) {
      submission.done = finish;
      return writer_.submit(std::move(submission));
    }
    receipt = commit_punches(stores_, writer_, *batch, std::move(submission));
  } catch (const StoreError& error) {
    receipt = unavailable(error);
  }
  finish(std::move(receipt));
}

}  // namespace headcount
