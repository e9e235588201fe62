// The sums and the names of a register, or of a window of time.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { AttendanceStatus, Attendee } from "../../api/types";
import { byText, matches, nameOf } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { SearchBox } from "../../ui/fields";
import { Figure } from "../../ui/layout";
import { List } from "../../ui/states";
import { basisOf, STATUSES, statusOf } from "./statuses";

const SUMMED: AttendanceStatus[] = ["present", "late", "left_early", "absent", "excused"];
const SEARCH_FROM = 40;

export function Sums({ people }: { people: Attendee[] }) {
  return (
    <div class="figures large">
      {SUMMED.map((status) => {
        const sum = people.filter((person) => person.status === status).length;
        const [label, tone] = STATUSES[status];
        return <Figure key={status} kind={sum ? tone : ""} label={t(label)} value={number(sum)} />;
      })}
    </div>
  );
}

interface Props {
  people: Attendee[];
  /** How many are shown before "Show more". All by default. */
  first?: number;
  onOpen: (personId: string) => void;
  /** What stands beside a name. */
  controls?: (person: Attendee) => ComponentChildren;
}

export function People({ people, first, onOpen, controls }: Props) {
  const [search, setSearch] = useState("");
  const shown = people
    .filter((person) => matches(search, person.name, person.person_id))
    .sort(byText(nameOf));
  return (
    <div class="pupils">
      {people.length > SEARCH_FROM && (
        <SearchBox label={t("Find a person")} value={search} onChange={setSearch} />
      )}
      <List
        of={{ data: shown }}
        first={first}
        empty={search ? t("Nothing matches.") : t("Nobody is expected.")}
      >
        {(person) => (
          <li key={person.person_id} class={`pupil ${STATUSES[person.status][1]}`}>
            <button class="grow" aria-haspopup="dialog" onClick={() => onOpen(person.person_id)}>
              <span class="row-title">{nameOf(person)}</span>
              <span class="status small">{statusOf(person)}</span>
              <span class="muted small">
                {basisOf(person)} {person.phone === "new" && <b class="new-phone">{t("New phone")}</b>}
              </span>
              {person.mark?.note && <span class="muted small clip">{person.mark.note}</span>}
            </button>
            {controls?.(person)}
          </li>
        )}
      </List>
    </div>
  );
}
