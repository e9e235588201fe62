#pragma once

// Converts a payload of any format to JSON documents, so that one kind of path serves all formats.
//
// Of XML, a document is what the root element holds, with no namespaces. An attribute is "@name", and the
// text beside it "#text". Of text, each line that is not blank is a document, with its cells under the names
// of the columns and the whole line as "line".

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json.hpp"

namespace headcount::profiles {

/// How a profile's payloads are written.
struct Syntax {
  bool json = true;
  bool xml = false;
  bool text = false;  ///< Excludes XML. Beside JSON, it is for a payload that is no object or array.
  std::string separator = ",";
  std::vector<std::string> columns;
};

struct Document {
  json::value value;        ///< Null for a part of a multipart body that does not parse.
  std::string_view source;  ///< The document's text in the payload. Empty if the document is JSON.
};

struct Documents {
  std::vector<Document> items;
  std::string_view delimiter;  ///< Empty unless the payload is multipart.
};

/// The result points into `payload`. Refuses a payload that does not parse or has more than `most` documents,
/// and XML that declares entities, is nested deeply, or would take too much memory.
Result<Documents> documents_of(std::string_view payload, const Syntax& syntax, std::size_t most);

/// Returns a payload like the one that `all` came from, which holds only the documents with these `texts`.
std::string payload_of(std::span<const std::string> texts, const Documents& all, const Syntax& syntax);

}  // namespace headcount::profiles
