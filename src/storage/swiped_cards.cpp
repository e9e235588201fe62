#include "storage/swiped_cards.hpp"

#include "formats/json.hpp"

namespace headcount {

void SwipedCards::visit(SiteKey site, const std::function<void(std::string_view)>& visit) const {
  const sql::Database::Borrowed db = database_.read();
  for (std::string last;;) {
    const std::string after = last;
    for (const sql::Query row = db->query(
             "SELECT card_id FROM cards WHERE site = ? AND card_id > ? ORDER BY card_id LIMIT 10000", site,
             after);
         row->next();)
      visit(last = row->view(0));
    if (last == after) break;
  }
  for (const sql::Query row = db->query("SELECT payload FROM rejections WHERE site = ? AND code = "
                                        "'unknown_card' ORDER BY id DESC LIMIT 2000",
                                        site);
       row->next();) {
    if (const std::string card_id = id_in(parse_json(row->view(0)).value_or(nullptr), "card_id");
        !card_id.empty())
      visit(card_id);
  }
}

}  // namespace headcount
