#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "redkit/diagnostics.hpp"

namespace redkit {

inline constexpr std::size_t kMostListed = 10;

/// Adds an item to a list that holds the greatest few, greatest first.
template <class Item>
void rank_in(std::vector<Item>& items, Item item, auto size_of) {
  items.insert(std::ranges::upper_bound(items, std::invoke(size_of, item), std::greater{}, size_of),
               std::move(item));
  if (items.size() > kMostListed) items.pop_back();
}

/// Fills in the big keys, the hot keys by their LFU counters, and a key that holds state.
void scan_keys(const Client& client, const DiagnosisOptions& options, ServerFacts& facts);

/// Fills in the hot keys of all servers from one sample of their traffic.
void sample_traffic(const Client& client, Duration length, std::vector<ServerFacts>& servers);

/// A field of INFO. One that is missing is empty, or 0.
std::string text_in(const ServerFacts& facts, const std::string& field);
double number_in(const ServerFacts& facts, const std::string& field);

/// Such as "1.5 MiB", "12,345" and "97%".
std::string size_text(double bytes);
std::string count_text(double count);
std::string percent_text(double share);
/// Every byte that is not printable ASCII as \xNN.
std::string printable(std::string_view bytes);

}  // namespace redkit
