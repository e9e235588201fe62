import type { RosterReading, Schemas } from "../../api/types";
import { t } from "../../i18n/translate";
import { ListUpload } from "../setup/ListUpload";
import { Sample } from "../setup/upload";
import { RosterDifferences } from "./RosterDifferences";

export function RosterUpload() {
  return (
    <ListUpload<RosterReading, Schemas["RosterChange"]>
      route="roster"
      label={t("Upload a roster")}
      formats={t("CSV, Excel (.xlsx), JSON or a OneRoster .zip. Names alone will do.")}
      columns={{ person_id: "Id", name: "Name", groups: "Groups", card_id: "Card" }}
      add={[
        t("Add to the roster"),
        t("Adds people, groups and cards, and updates names. Nobody is removed."),
      ]}
      replace={[
        t("Replace the roster"),
        t("Removes everyone who is not in the file, and replaces what is in the columns that it has."),
      ]}
      outdated={t("Someone has changed the roster meanwhile. Check the differences, and save again.")}
      submit={({ people }) => t("Save {n} person|Save {n} people", { n: people })}
      done={({ people }) => t("The roster has {n} person now.|The roster has {n} people now.", { n: people })}
    >
      {(reading) => (
        <>
          <Sample
            heads={[t("Id"), t("Name"), t("Groups"), t("Card")]}
            rows={reading.sample.map(({ person_id, name, memberships, cards }) => [
              person_id,
              name,
              [...new Set(memberships.map(({ group }) => group))].join(", "),
              cards.map((card) => card.card_id).join(", "),
            ])}
          />
          <RosterDifferences reading={reading} />
        </>
      )}
    </ListUpload>
  );
}
