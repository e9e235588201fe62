#include "routing/exchange.hpp"

#include "transport/wire.hpp"

namespace redkit {
namespace {

constexpr std::size_t kMostRememberedScripts = 1'000;

bool needs_source(const Ticket& ticket, const Script& script, SentScripts& scripts) {
  if (scripts.size() > kMostRememberedScripts) scripts.clear();
  const auto [sent, is_new] = scripts.try_emplace(script.sha1());
  // A pipeline sends each source once, as a second try after NOSCRIPT would change its order.
  const bool first_in_pipeline = ticket.call->requests.size() > 1 && sent->second != ticket.call->serial;
  sent->second = ticket.call->serial;
  return is_new || first_in_pipeline || ticket.request().needs_source;
}

}  // namespace

Exchange::Exchange(Ticket ticket, SentScripts& scripts, std::string& out)
    : ticket_(std::move(ticket)), asking_(ticket_.request().asking) {
  const Call& call = *ticket_.call;
  ticket_.request().in_flight = true;
  if (call.session && !call.atomic) {
    // The last session on this connection may have ended with no transaction.
    encode(out, Command("UNWATCH"));
    ++main_;
  }
  if (asking_) {
    encode(out, Command("ASKING"));
    ++main_;
  }
  if (call.atomic) {
    encode(out, Command("MULTI"));
    for (const Command& command : call.commands) encode(out, command, call.prefix);
    encode(out, Command("EXEC"));
    main_ += call.commands.size() + 1;
    return;
  }
  const Command& command = call.commands[ticket_.index];
  encode(out, command, call.prefix, command.script() && needs_source(ticket_, *command.script(), scripts));
  replicas_ = command.traits().replicas;
  if (replicas_ > 0) encode(out, Command("WAIT", replicas_, command.traits().replica_timeout.count()));
}

std::optional<Reply> Exchange::take(Reply&& reply) {
  const std::uint32_t place = seen_++;
  if (place < main_) {
    if (!reply.failed() || held_ || !ticket_.call->atomic || (asking_ && place == 0)) return std::nullopt;
    // A command that is refused in the queue voids the transaction, but without MULTI each one runs.
    const bool multi = place == (asking_ ? 1 : 0);
    held_ = std::make_unique<Reply>(
        multi ? Reply(Reply::Kind::outcome_unknown,
                      std::string("MULTI was refused, so the commands may have run singly: ")
                          .append(reply.failure()))
              : std::move(reply));
    return std::nullopt;
  }
  if (replicas_ == 0) return held_ ? std::move(*held_) : std::move(reply);
  if (place == main_) {
    held_ = std::make_unique<Reply>(std::move(reply));
    return std::nullopt;
  }
  const std::int64_t confirmed = reply.kind() == Reply::Kind::integer ? reply.integer() : 0;
  if (held_->failed() || confirmed >= replicas_) return std::move(*held_);
  return Reply(Reply::Kind::not_replicated, std::to_string(confirmed) + " of " + std::to_string(replicas_) +
                                                " replicas confirmed the write" +
                                                (reply.failed() ? ": " : "") + std::string(reply.failure()));
}

}  // namespace redkit
