#pragma once

#include <gtest/gtest.h>

#include "contracts/implementations.hpp"
#include "support/events.hpp"

namespace headcount {

/// A journal with one site.
template <class Database>
class JournalContract : public testing::Test {
 protected:
  Journal& journal() { return *database.journal; }

  void append(Record::Body what, std::optional<Instant> recount_from = std::nullopt) {
    const Record record{site.key,        site.position + 1, kStart + 1h,
                        std::move(what), recount_from,      ~LogChecksum{0}};
    journal().append({&record, 1});
    ++site.position;
  }

  std::vector<Event> scanned(const Scan& scan) {
    std::vector<Event> events;
    journal().scan(site, scan, [&](const Event& event) {
      events.push_back(event);
      return true;
    });
    return events;
  }

  SiteHead reopened() {
    database.reopen();
    return journal().sites().at(0);
  }

  Database database;
  SiteHead site = journal().create_site("school", {}, kStart);
};

}  // namespace headcount
