#pragma once

// What a cell says, as people write it. All text here is UTF-8.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/event.hpp"
#include "counting/problem.hpp"

namespace headcount::files {

inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Printable ASCII other than a space.
inline bool is_graphic(char c) { return c > ' ' && c <= '~'; }

/// Trims white space from both ends, including no-break spaces, stray byte order marks and padding NULs.
std::string_view trimmed(std::string_view text);

/// Returns the text in lower case, with full-width and other variant letters made plain (NFKC case folding).
std::string folded(std::string_view text);

/// Returns the text folded, without spaces and punctuation: "Card No." and "card_no" have the same key.
std::string key_of(std::string_view text);

/// As key_of, and also without accents: "Dirección" and "Nº" are "direccion" and "no".
std::string plain_key(std::string_view text);

/// Whether `text` holds any of `words`, which are separated by spaces.
bool holds_any(std::string_view text, std::string_view words);
/// Whether `word` is one of `words`, which are separated by spaces.
bool is_among(std::string_view word, std::string_view words);

/// Returns the folded words of the text, joined by `separator`. Punctuation parts words, as spaces do.
std::string joined_words(std::string_view text, char separator);

/// The pieces between any of the `separators`, trimmed, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The items of a cell that holds several: a JSON array, or text with commas, semicolons or the like.
Result<std::vector<std::string>> items_of(std::string_view text, std::string_view field);

/// Reads "12", "0012", "12.0", "1,234,567" or "1 234". Refuses "1.234" and "1,234", which may be fractions.
std::optional<std::int64_t> whole_number(std::string_view text);

/// Like clean_id, but also refuses an id that a spreadsheet has rounded to the likes of 1.23457E+11, which
/// would merge many people into one.
Result<std::string> id_of_cell(std::string_view text, std::string_view field);

/// The direction that a word means, in any of the manual's six languages. Numbers mean none.
std::optional<Direction> direction_word(std::string_view text);
/// The direction of a text such as "North gate (entry)", if its words name exactly one.
std::optional<Direction> direction_within(std::string_view text);

}  // namespace headcount::files
