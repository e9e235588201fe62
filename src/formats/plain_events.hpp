#pragma once

#include <string_view>
#include <vector>

#include "counting/calendar.hpp"
#include "counting/event.hpp"
#include "counting/settings.hpp"

namespace headcount {

/// Appends the events of a JSON object, or of an array of them, without building a document first. They are
/// those that read_event_fields and event_of would give.
///
/// It takes only what is usual. False, with `events` as they were, if the text has a fault, an event that
/// would be refused, a roll call, or more than `most` events: the general way then says what and where.
bool read_plain_events(std::string_view text, const SiteSettings& settings, const TimeZone& zone,
                       std::size_t most, std::vector<Event>& events);

}  // namespace headcount
