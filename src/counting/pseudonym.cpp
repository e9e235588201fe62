#include "counting/pseudonym.hpp"
#include "counting/sessions.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <random>

namespace headcount {
namespace {

std::string random_digits() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}{:08x}", device(), device(), device());
}

/// Whether these are two digits of a date or a time, such as the 01 of 2000-01-05.
bool is_in_date(std::string_view text, std::size_t from, std::size_t end) {
  const auto joins = [&](std::size_t mark, std::size_t digit) {
    return digit < text.size() && absl::ascii_isdigit(text[digit]) &&
           std::string_view("-/:").find(text[mark]) != std::string_view::npos;
  };
  return end - from == 2 && absl::ascii_isdigit(text[from]) && absl::ascii_isdigit(text[from + 1]) &&
         ((from >= 2 && joins(from - 1, from - 2)) || joins(end, end + 1));
}

bool has_word(std::string_view text, std::string_view word) {
  if (word.empty()) return false;
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !absl::ascii_isalnum(text[at - 1])) &&
        (end == text.size() || !absl::ascii_isalnum(text[end])) && !is_in_date(text, at, end))
      return true;
  }
  return false;
}

}  // namespace

Pseudonym::Pseudonym(std::string person_id, SharedRulebook rulebook)
    : Pseudonym(std::move(person_id), std::move(rulebook), std::string(kAliasPrefix) + random_digits(),
                random_digits()) {}

Pseudonym::Pseudonym(std::string person_id, SharedRulebook rulebook, std::string alias, std::string salt)
    : person_id_(std::move(person_id)),
      rulebook_(std::move(rulebook)),
      ids_{person_id_},
      salt_(std::move(salt)),
      alias_(std::move(alias)) {
  const Member* member = rulebook_->roster().record_of(person_id_);
  if (!member) return;
  for (const Card& card : member->cards) {
    if (std::ranges::count(ids_, card.card_id) == 0) ids_.push_back(card.card_id);
  }
}

std::string Pseudonym::disguise(std::string_view id) const {
  // The server must still know its own sessions, to end them.
  if (id.empty() || Lease::of_session(id) || is_visit_session(id)) return std::string(id);
  const std::string salted = salt_ + std::string(id);
  return fmt::format("{:016x}", XXH3_64bits(salted.data(), salted.size()));
}

bool Pseudonym::rename(Event& event) const {
  const auto disguise_trace = [&] {
    if (appears_in(event.trace_id.view())) event.trace_id = disguise(event.trace_id.view());
  };
  if (auto* call = std::get_if<RollCall>(&event.what)) {
    if (std::erase(call->present, person_id_) == 0) return false;
    call->present.insert(std::ranges::lower_bound(call->present, alias_), alias_);
    if (appears_in(event.event_id)) event.event_id = disguise(event.event_id);
    disguise_trace();
    return true;
  }
  auto* pass = std::get_if<Pass>(&event.what);
  if (!pass || rulebook_->roster().person_of(*pass, event.timestamp) != person_id_) return false;
  pass->id = alias_;
  pass->by_card = false;
  pass->session_id = disguise(pass->session_id);
  event.event_id = disguise(event.event_id);
  disguise_trace();
  // In a fleet, each one reports for itself.
  if (event.device_id == person_id_) event.device_id = alias_;
  return true;
}

bool Pseudonym::appears_in(std::string_view text) const {
  return has_word(text, rulebook_->roster().name_of(person_id_)) ||
         std::ranges::any_of(ids_, [&](const std::string& id) { return has_word(text, id); });
}

}  // namespace headcount
