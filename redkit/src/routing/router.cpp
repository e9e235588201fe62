#include "routing/router.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "base/keys.hpp"
#include "transport/reaction.hpp"

namespace redkit {
namespace {

constexpr int kPromptRedirections = 4;

Duration pause_before(int attempt) { return std::min(Duration{2 << std::min(attempt, 7)}, Duration{200}); }

/// That of the first key. Where none is marked, the first argument is the likeliest, and MOVED corrects it.
std::optional<std::uint16_t> slot_for(const Ticket& ticket) {
  for (const Command& command : ticket.commands()) {
    const auto key = std::ranges::find_if(command.arguments(), &Argument::is_key);
    if (key != command.arguments().end()) return slot_of(ticket.call->prefix, key->text);
  }
  const Command& first = ticket.commands().front();
  if (first.script() || first.arguments().size() < 2) return std::nullopt;
  return slot_of({}, first.arguments()[1].text);
}

const std::optional<Address>& pinned_server(const Ticket& ticket) {
  return ticket.commands().front().traits().server;
}

bool is_read_only(const Call& call, std::size_t index) {
  return !call.atomic && call.commands[index].traits().read_only;
}

bool is_idempotent(const Ticket& ticket) {
  if (ticket.call->session && ticket.call->atomic) return false;
  return std::ranges::all_of(ticket.commands(), [](const Command& one) { return one.traits().idempotent; });
}

Reply unknown(std::string_view cause) {
  return {Reply::Kind::outcome_unknown, std::string("the command may or may not have run: ").append(cause)};
}

}  // namespace

Router::Router(Loop& loop, Discovery& discovery)
    : config_(loop.config()),
      discovery_(discovery),
      links_(loop, *this),
      next_deadline_(loop, [this] { expire(); }),
      next_retry_(loop, [this] { retry(now()); }) {
  discovery.observers().emplace_back([this](Discovery::News news) { hear(news); });
}

void Router::start(const std::shared_ptr<Call>& call) {
  const std::size_t count = call->atomic ? 1 : call->commands.size();
  call->requests.resize(count);
  call->replies.resize(count);
  call->unanswered = count;
  call->serial = ++serial_;
  if (config_.on_command) call->started = now();
  call->place = calls_.emplace_hint(calls_.end(), call->deadline, call);
  pending_ += count;
  if (call->cancelled) return cancel(*call, "it was cancelled");
  if (pending_ > config_.max_pending) return cancel(*call, "more than max_pending commands are waiting");
  if (call->deadline <= now()) return cancel(*call, "its deadline had passed");
  next_deadline_.no_later_than(call->deadline);
  for (std::size_t index = 0; index < count; ++index) route({call, index});
}

void Router::route(Ticket ticket) {
  if (ticket.done()) return;
  ticket.request().asking = false;
  if (!discovery_.is_current()) {
    unrouted_.push_back(std::move(ticket));
    return discovery_.refresh();
  }
  if (const Address* server = server_for(ticket)) return send(std::move(ticket), *server);
  discovery_.refresh();
  try_later(std::move(ticket), "no server of the Cluster has the key's slot");
}

const Address* Router::server_for(const Ticket& ticket) const {
  if (const auto& pinned = pinned_server(ticket)) return &*pinned;
  const Topology& topology = discovery_.topology();
  const std::vector<Address>& primaries = topology.primaries();
  if (!topology.is_cluster()) return &primaries.front();
  if (const auto slot = slot_for(ticket)) return topology.owner_of(*slot);
  const auto connected =
      std::ranges::find_if(primaries, [&](const Address& one) { return links_.has_open_shared(one); });
  return connected != primaries.end() ? &*connected
                                      : &primaries[ticket.request().attempts % primaries.size()];
}

void Router::send(Ticket ticket, const Address& server) {
  Call& call = *ticket.call;
  if (call.session && call.atomic) {
    // It gets one try, since any refusal ends the watch.
    const std::shared_ptr<Link> own = std::exchange(call.session->link, {}).lock();
    if (!own || !own->is_open() || own->is_retired()) return complete(call, ticket.index, Reply());
    call.last_link = own;
    ticket.request().asking = call.session->asking;
    return own->send(std::move(ticket));
  }
  Link* link = call.blocks ? links_.idle_own(server) : &links_.shared(server);
  if (!link) return try_later(std::move(ticket), "too many commands are blocking");
  if (call.requests.size() == 1) call.last_link = link->weak_from_this();
  link->send(std::move(ticket));
}

void Router::answered(Link& link, const Ticket& ticket, Reply&& outcome) {
  Call::Request& request = ticket.request();
  request.in_flight = false;
  if (link.number == 0 && !outcome.failed()) {
    link.number = ++serial_;
    if (!ticket.call->blocks && events.connected) events.connected();
  }
  ticket.call->answered_on = link.number;
  if (const auto& session = ticket.call->session) {
    const bool watches = !ticket.call->atomic && !outcome.failed() && !request.done;
    link.session = watches ? session : nullptr;
    if (watches) *session = {link.weak_from_this(), request.asking};
  }
  if (ticket.call->blocks) {
    ticket.call->last_link.reset();
    links_.give_back(link);
  }
  if (request.done) return;
  if (outcome.kind() != Reply::Kind::server_error)
    return complete(*ticket.call, ticket.index, std::move(outcome));

  using enum Reaction::Kind;
  const Reaction reaction =
      reaction_to(outcome.failure(), !ticket.call->atomic && ticket.commands().front().script());
  const Address server = link.address();
  const bool follows = !pinned_server(ticket);
  if (reaction.kind == send_source && ticket.commands().front().script() && !request.needs_source) {
    request.needs_source = true;
    return link.is_retired() ? route(ticket) : send(ticket, server);
  }
  if ((reaction.kind == moved || reaction.kind == ask) && follows && discovery_.topology().is_cluster()) {
    const Address target = discovery_.locate(reaction.target, server);
    reaction.kind == moved ? discovery_.moved(reaction.slot, target) : discovery_.importing(target);
    // Two servers that disagree must not keep a request spinning between them.
    if (++request.attempts % kPromptRedirections == 0) return try_later(ticket, outcome.failure());
    request.asking = reaction.kind == ask;
    return send(ticket, target);
  }
  if (reaction.kind == find_primary && !link.is_retired()) {
    links_.retire(server);
    discovery_.disconnected(server);
  }
  if (reaction.kind == back_off && outcome.failure().starts_with("CLUSTERDOWN")) discovery_.refresh();
  if (reaction.kind == back_off || (reaction.kind == find_primary && follows))
    return try_later(ticket, outcome.failure());
  complete(*ticket.call, ticket.index, std::move(outcome));
}

void Router::closed(Link& link, const Fault& fault, std::vector<Ticket> left) {
  const auto waits = [](const Ticket& ticket) { return !ticket.done(); };
  const bool wanted = !link.is_retired() && std::ranges::any_of(left, waits);
  discovery_.closed(link.address(), fault);
  const bool was_shared = links_.forget(link);
  if (was_shared && fault.was_open && events.disconnected) events.disconnected();
  if (was_shared || (wanted && !links_.has_open_shared(link.address()))) {
    discovery_.disconnected(link.address());
  } else if (wanted) {
    discovery_.suspect(link.address());
  }
  for (Ticket& ticket : left) {
    Call::Request& request = ticket.request();
    if (request.done) continue;
    const bool was_sent = std::exchange(request.in_flight, false);
    request.may_have_run |= was_sent;
    if (was_sent ? !is_idempotent(ticket) : fault.lasting) {
      complete(*ticket.call, ticket.index, Reply(fault.reply));
    } else {
      try_later(std::move(ticket), fault.reply.failure());
    }
  }
}

void Router::try_later(Ticket ticket, std::string_view trouble) {
  ticket.call->last_trouble = trouble;
  const Moment due = after(pause_before(ticket.request().attempts++));
  backing_off_.emplace(due, std::move(ticket));
  next_retry_.no_later_than(due);
}

void Router::retry(Moment due_by) {
  while (!backing_off_.empty() && backing_off_.begin()->first <= due_by)
    route(std::move(backing_off_.extract(backing_off_.begin()).mapped()));
  if (!backing_off_.empty()) next_retry_.no_later_than(backing_off_.begin()->first);
}

void Router::hear(Discovery::News news) {
  if (news == Discovery::News::changed) links_.retire_all_but(discovery_.topology().primaries());
  if (news == Discovery::News::doubted) return;
  const Fault& fault = discovery_.fault();
  for (Ticket& ticket : std::exchange(unrouted_, {})) {
    if (ticket.done()) continue;
    if (news == Discovery::News::failed && fault.lasting) {
      complete(*ticket.call, ticket.index, Reply(fault.reply));
      continue;
    }
    if (news == Discovery::News::failed) ticket.call->last_trouble = fault.reply.failure();
    route(std::move(ticket));
  }
}

void Router::expire() {
  while (!calls_.empty() && calls_.begin()->first <= now()) {
    const std::shared_ptr<Call> call = calls_.begin()->second;
    std::string cause = "no answer by the deadline";
    if (const auto link = call->last_link.lock()) {
      cause.append(" from ").append(link->address().text());
      discovery_.suspect(link->address());
    } else {
      discovery_.refresh();
    }
    if (call->last_trouble.empty() && !discovery_.is_current())
      call->last_trouble = discovery_.fault().reply.failure();
    cancel(*call, cause);
  }
  if (!calls_.empty()) next_deadline_.set(calls_.begin()->first);
}

void Router::cancel(Call& call, std::string_view cause) {
  call.cancelled = true;
  if (call.unanswered == 0) return;
  const std::shared_ptr<Call> alive = call.place->second;
  std::string text(cause);
  if (!call.last_trouble.empty()) text.append(" (").append(call.last_trouble).append(")");
  for (std::size_t index = 0; index < call.requests.size(); ++index) {
    Call::Request& request = call.requests[index];
    request.may_have_run |= request.in_flight;
    if (!request.done) complete(call, index, Reply(Reply::Kind::unavailable, text));
  }
  // Only closing its connection unblocks a command.
  if (const auto link = call.last_link.lock(); link && call.blocks) link->fail(cause);
}

void Router::cancel_all(std::string_view cause, bool only_blocking) {
  for (const auto& [deadline, call] : std::multimap(calls_)) {
    if (call->blocks || !only_blocking) cancel(*call, cause);
  }
}

void Router::trace(const Call& call, std::size_t index) const try {
  const Command& command = call.commands[index];
  const auto key = std::ranges::find_if(command.arguments(), &Argument::is_key);
  CommandTrace trace{.name = "EXEC",
                     .started = call.started,
                     .duration = now() - call.started,
                     .outcome = call.replies[index]};
  if (key != command.arguments().end()) trace.key = key->text;
  if (!call.atomic && command.script()) {
    trace.name = "EVALSHA";
    trace.script = command.script()->sha1();
  } else if (!call.atomic) {
    trace.name = command.arguments().front().text;
  }
  config_.on_command(trace);
} catch (...) {  // NOLINT(bugprone-empty-catch): a tracer's failure must not fail the call.
}

void Router::complete(Call& call, std::size_t index, Reply&& outcome) {
  Call::Request& request = call.requests[index];
  request.done = true;
  const bool doubtful =
      request.may_have_run && outcome.kind() == Reply::Kind::unavailable && !is_read_only(call, index);
  call.replies[index] = doubtful ? unknown(outcome.failure()) : std::move(outcome);
  if (config_.on_command) trace(call, index);
  if (--call.unanswered > 0) return;
  const std::shared_ptr<Call> alive = std::move(call.place->second);
  calls_.erase(call.place);
  pending_ -= call.requests.size();
  call.finished = true;
  if (call.finish) std::exchange(call.finish, {})(call);
}

}  // namespace redkit
