#pragma once

#include "counting/figures.hpp"
#include "counting/occupancy.hpp"
#include "formats/json.hpp"

namespace headcount {

json::object to_json(const Bucket& bucket, const TimeZone& zone, json::storage_ptr storage = {});
/// Reads a zone's bucket from a server's reply.
Result<Bucket> read_bucket(const json::value& row);

/// `removed` are the zones that a WebSocket's reader had and no longer has. The text is written without
/// building a document, since signs and screens ask for it all the time.
std::string to_json_text(const Occupancy& occupancy, std::string_view site_id, const TimeZone& zone,
                         std::span<const std::string> removed = {});

// Rounds a number to three decimals.
json::value decimal(double number);
json::value minutes_of(Duration time);

}  // namespace headcount
