// The input is the XML of an xlsx workbook's parts, in the order of kParts, with form feeds between. It is
// zipped here, since nearly every change to a zip only breaks its checksum.

#include <zip.h>

#include <array>

#include "checks.hpp"
#include "targets.hpp"

namespace headcount::fuzz {
namespace {

struct Part {
  const char* path;
  std::string_view usual;  ///< For an input that leaves it out.
};

constexpr std::array<Part, 5> kParts{{
    {"xl/sheet.xml", "<worksheet/>"},
    {"xl/strings.xml", "<sst/>"},
    {"xl/styles.xml", "<styleSheet/>"},
    {"xl/workbook.xml", R"(<workbook><sheets><sheet name="log" r:id="a"/></sheets></workbook>)"},
    {"xl/_rels/workbook.xml.rels",
     R"(<Relationships><Relationship Id="a" Type="/worksheet" Target="sheet.xml"/>
        <Relationship Type="/sharedStrings" Target="strings.xml"/>
        <Relationship Type="/styles" Target="styles.xml"/></Relationships>)"},
}};

std::string zipped(std::string_view input) {
  zip_source_t* file = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(file);
  zip_t* zip = zip_open_from_source(file, ZIP_TRUNCATE, nullptr);
  for (const Part& part : kParts) {
    const std::string_view given = take_part(input);
    const std::string_view xml = given.empty() ? part.usual : given;
    const zip_int64_t index =
        zip_file_add(zip, part.path, zip_source_buffer(zip, xml.data(), xml.size(), 0), 0);
    zip_set_file_compression(zip, index, ZIP_CM_STORE, 0);
  }
  zip_stat_t facts;
  require(zip_close(zip) == 0 && zip_source_stat(file, &facts) == 0 && zip_source_open(file) == 0,
          "the parts can be zipped");
  std::string bytes(facts.size, '\0');
  zip_source_read(file, bytes.data(), bytes.size());
  zip_source_close(file);
  zip_source_free(file);
  return bytes;
}

}  // namespace

void try_workbooks(std::string_view input) { check_file(zipped(input)); }

}  // namespace headcount::fuzz
