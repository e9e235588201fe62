#include "formats/files/words.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/csv.hpp"
#include "formats/files/placeholders.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"

namespace headcount::files {
namespace {

constexpr std::string_view kInWords =
    "in i entry enter entered entering entrance inbound ingress incoming inward arrive arrived arrival join "
    "joined checkin checkedin cin clockin clockedin signin signedin punchin swipein badgein timein login "
    "logon dutyon onduty breakin overtimein otin outback joinedbefore rejoined "
    "entrada entrar entro ingreso ingresar ingressou llegada chegada unido seunio seunioantes unidoantesde "
    "entrou "
    "entrouantes entrouantesde ment marcentrada eingang eintritt kommen kommt ankunft zutritt ein "
    "beigetreten bereitsbeigetreten "
    "vorherbeigetreten beigetretenvor entree arrivee rejoint arejoint arejointavant rejointavant 已加入 加入 "
    "进 入 进入 进门 入门 进场 入场 进馆 入馆 进校 入校 进站 入站 进闸 入闸 入口 进口 签到 上班 上班签到 "
    "上班打卡 到达 到校 進 進入 進門 進場 入場 入館 簽到";
constexpr std::string_view kOutWords =
    "out o exit exited exiting outbound egress outgoing outward leave leaving left depart departed departure "
    "checkout checkedout cout clockout clockedout signout signedout punchout swipeout badgeout timeout "
    "logout logoff dutyoff offduty breakout overtimeout otout "
    "salida salir salio egreso abandono saida sair saiu msal marcsalida ausgang austritt gehen geht abgang "
    "aus verlassen "
    "sortie sorti quitte aquitte aquittelappel 已离开 "
    "出 离 离开 出门 外出 出去 出场 离场 出馆 离馆 出校 离校 出站 出闸 出口 退出 签退 下班 下班签退 "
    "下班打卡 離 離開 出門 出場 離場 出館 簽退";

bool is_blank(char c) { return c == ' ' || c == '\0' || (c >= '\t' && c <= '\r'); }

/// The digits of a number whose thousands are set apart by one kind of mark.
std::optional<std::string> without_grouping(std::string_view text) {
  const std::size_t first = text.find_first_of(",. '");
  if (first == 0 || first > 3 || (text.size() - first) % 4 != 0) return std::nullopt;
  const char mark = text[first];
  if (text.size() - first == 4 && (mark == ',' || mark == '.')) return std::nullopt;
  std::string digits(text.substr(0, first));
  for (std::size_t at = first; at < text.size(); at += 4) {
    if (text[at] != mark) return std::nullopt;
    digits += text.substr(at + 1, 3);
  }
  return digits;
}

std::optional<std::int64_t> plain_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// "1.234567E+06", which shows every digit, and not "1.23E+06", which may be rounded.
std::optional<std::int64_t> exact_scientific(std::string_view text) {
  const std::size_t mark = text.find("e+");
  if (mark == std::string_view::npos || mark < 3 || (text[1] != '.' && text[1] != ',')) return std::nullopt;
  if (plain_number(text.substr(mark + 2)) != static_cast<std::int64_t>(mark - 2)) return std::nullopt;
  return plain_number(text[0] + std::string(text.substr(2, mark - 2)));
}

bool is_rounded_number(std::string_view text) {
  if (text.size() < 5 || !is_digit(text[0])) return false;
  const std::string_view exponent = text.substr(text.size() - 4);
  return (exponent.starts_with("E+") || exponent.starts_with("e+")) &&
         text.find_first_not_of("0123456789.,") == text.size() - 4;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::array<std::string_view, 5> kWideBlanks{"\u00A0", "\u202F", "\u3000", "\u200B", "\uFEFF"};
  for (std::size_t before = 0; before != text.size();) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.empty() || (is_ascii(text.front()) && is_ascii(text.back()))) break;
    before = text.size();
    for (const std::string_view blank : kWideBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string folded(std::string_view text) {
  std::string result;
  if (std::ranges::all_of(text, is_ascii)) {
    result = text;
    for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return result;
  }
  UErrorCode status = U_ZERO_ERROR;
  icu::StringByteSink<std::string> sink(&result);
  const icu::StringPiece piece(text.data(), static_cast<std::int32_t>(text.size()));
  icu::Normalizer2::getNFKCCasefoldInstance(status)->normalizeUTF8(0, piece, sink, nullptr, status);
  return result;
}

std::string key_of(std::string_view text) {
  std::string key = folded(text);
  std::erase_if(key, [](char c) { return is_ascii(c) && !is_digit(c) && (c < 'a' || c > 'z'); });
  return key;
}

std::string plain_key(std::string_view text) {
  std::string key = key_of(text);
  if (std::ranges::all_of(key, is_ascii)) return key;
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString letters =
      icu::Normalizer2::getNFDInstance(status)->normalize(icu::UnicodeString::fromUTF8(key), status);
  icu::UnicodeString plain;
  for (std::int32_t at = 0; at < letters.length(); at = letters.moveIndex32(at, 1)) {
    if (u_isalnum(letters.char32At(at))) plain.append(letters.char32At(at));
  }
  key.clear();
  return plain.toUTF8String(key);
}

bool holds_any(std::string_view text, std::string_view words) {
  return std::ranges::any_of(
      split(words, " "), [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

bool is_among(std::string_view word, std::string_view words) {
  for (std::size_t at = 0; !word.empty() && (at = words.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return word.find(' ') == std::string_view::npos;
  }
  return false;
}

std::string joined_words(std::string_view text, char separator) {
  const icu::UnicodeString letters = icu::UnicodeString::fromUTF8(folded(text));
  icu::UnicodeString joined;
  bool parted = false;
  for (std::int32_t at = 0; at < letters.length(); at = letters.moveIndex32(at, 1)) {
    const UChar32 letter = letters.char32At(at);
    const bool in_word = (U_GET_GC_MASK(letter) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
    if (in_word && parted && joined.length() > 0) joined.append(static_cast<char16_t>(separator));
    if (in_word) joined.append(letter);
    parted = !in_word;
  }
  std::string result;
  joined.toUTF8String(result);
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view piece = trimmed(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

Result<std::vector<std::string>> items_of(std::string_view text, std::string_view field) {
  std::vector<std::string> items;
  const Result<json::value> list = text.starts_with('[') ? parse_json(text) : json::value();
  if (list && list->is_array()) {
    const auto add = [&](const json::value& item) {
      return store(items.emplace_back(), read_id(item, field));
    };
    return read_items(*list, field, add).map([&] { return std::move(items); });
  }
  std::string plain(text);
  for (const std::string_view mark : kListMarks) {
    for (std::size_t at = 0; (at = plain.find(mark, at)) != std::string::npos; at += mark.size()) {
      plain.replace(at, mark.size(), mark.size(), ';');
    }
  }
  for (const std::string_view item : split(plain, ";")) {
    if (auto read = store(items.emplace_back(), id_of_cell(item, field)); !read) return refuse(read.error());
    if (items.back().empty()) items.pop_back();
  }
  return items;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  if (const auto number = plain_number(text)) return number;
  const std::string plain = folded(text);
  if (const auto number = exact_scientific(plain)) return number;
  std::string_view digits = plain;
  if (digits.starts_with('+')) digits.remove_prefix(1);
  for (const std::string_view zeros : {".0", ".00", ",0", ",00"}) {
    if (digits.ends_with(zeros)) digits.remove_suffix(zeros.size());
  }
  if (const auto number = plain_number(digits)) return number;
  const std::optional<std::string> joined = without_grouping(digits);
  return joined ? plain_number(*joined) : std::nullopt;
}

Result<std::string> id_of_cell(std::string_view text, std::string_view field) {
  if (is_error_cell(text))
    return refuse("bad_value", fmt::format("{} {} is a spreadsheet's error", field, in_quotes(text)));
  if (!is_rounded_number(text)) return clean_id(text, field);
  return refuse("bad_value", fmt::format("{} {} was rounded by a spreadsheet; export the column as text",
                                         field, in_quotes(text)));
}

std::optional<Direction> direction_word(std::string_view text) {
  static const auto kWords = [] {
    absl::flat_hash_map<std::string, Direction> words;
    for (const std::string_view word : split(kInWords, " ")) words.emplace(word, Direction::in);
    for (const std::string_view word : split(kOutWords, " ")) words.emplace(word, Direction::out);
    return words;
  }();
  auto found = kWords.find(absl::string_view(text.data(), text.size()));
  if (found == kWords.end()) found = kWords.find(plain_key(text));
  return found == kWords.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Direction> direction_within(std::string_view text) {
  if (const std::optional<Direction> whole = direction_word(text)) return whole;
  const std::string words = joined_words(text, ' ');
  std::optional<Direction> found;
  for (const std::string_view word : split(words, " ")) {
    // A lone letter is more often a numeral or an initial.
    const std::optional<Direction> direction = word.size() > 1 ? direction_word(word) : std::nullopt;
    if (direction && found && found != direction) return std::nullopt;
    if (direction) found = direction;
  }
  return found;
}

}  // namespace headcount::files
