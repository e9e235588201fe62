#include "counting/person_table.hpp"

namespace headcount {

const PersonTable::Person* PersonTable::unpacked(PersonIndex person) const {
  if (edited_index_ == person) return &edited_;
  const Row& row = rows_[person];
  return row.form == Form::whole ? &whole_[row.number] : nullptr;
}

PersonTable::Stays PersonTable::stays_of(PersonIndex person) const {
  if (const Person* whole = unpacked(person)) return whole->stays;
  const Row& row = rows_[person];
  Stays stays;
  if (row.form == Form::plain)
    stays.push_back({.time = row.time, .deadline = row.deadline, .zone = row.number, .holds = true});
  return stays;
}

PersonTable::Visits PersonTable::visits_of(PersonIndex person) const {
  if (const Person* whole = unpacked(person)) return whole->visits;
  const Row& row = rows_[person];
  Visits visits;
  if (row.form == Form::plain) visits.push_back({kSite, false, row.site_since});
  if (row.form == Form::plain && row.number != kSite) visits.push_back({row.number, false, row.zone_since});
  return visits;
}

Instant PersonTable::seen_at(PersonIndex person) const {
  const Person* whole = unpacked(person);
  return whole ? whole->seen : rows_[person].time;
}

PersonTable::Person& PersonTable::edit(PersonIndex person) {
  if (edited_index_ == person) return edited_;
  if (const Row& row = rows_[person]; row.form == Form::whole) return whole_[row.number];
  if (edited_index_) pack_edited();
  edited_ = {stays_of(person), visits_of(person), rows_[person].time};
  edited_index_ = person;
  return edited_;
}

void PersonTable::pack_edited() {
  Row& row = rows_[*edited_index_];
  const auto& [stays, visits, seen] = edited_;
  const auto is_plain = [&](const Move& stay) {
    return stay.seq == 0 && stay.session.none() && stay.action == Action::in && stay.holds &&
           edited_.visits.size() == (stay.zone == kSite ? 1 : 2) && edited_.visits.front().zone == kSite &&
           edited_.visits.back().zone == stay.zone && edited_.seen == stay.time &&
           !edited_.visits.front().unseen && !edited_.visits.back().unseen;
  };
  if (stays.empty() && visits.empty()) {
    row.form = Form::outside;
  } else if (stays.size() == 1 && is_plain(stays.front())) {
    row.form = Form::plain;
    row.number = stays.front().zone;
    row.time = stays.front().time;
    row.deadline = stays.front().deadline;
    row.site_since = visits.front().since;
    row.zone_since = visits.back().since;
  } else {
    row.form = Form::whole;
    row.number = whole_.size();
    whole_.push_back(std::move(edited_));
  }
}

}  // namespace headcount
