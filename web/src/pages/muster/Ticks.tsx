import type { Mustered } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t, type Message } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Card, joined } from "../../ui/layout";

const SECTIONS: { status: Mustered["status"]; title: Message; text?: Message }[] = [
  { status: "inside", title: "Inside at the alarm" },
  {
    status: "expired",
    title: "May still be inside",
    text: "They came in, no exit was seen, and their stay ran out today.",
  },
  { status: "added", title: "Added to the list" },
];

interface Props {
  people: Mustered[];
  isShown: (person: Mustered) => boolean;
  onTick?: (person: Mustered) => void;
}

/** Nobody moves when ticked, so a thumb finds the next name where it was. Paper always gets everyone. */
export function Ticks({ people, isShown, onTick }: Props) {
  const site = useSite();
  const tickOf = (person: Mustered) => (
    <li key={person.person_id} class={isShown(person) ? "" : "print-only"}>
      <label class="tick">
        <input type="checkbox" checked={person.safe} disabled={!onTick} onChange={() => onTick?.(person)} />
        <span class="grow">
          <span class="row-title">{nameOf(person)}</span>
          <span class="muted small">
            {joined(
              person.groups[0],
              person.zone_id && site.zoneName(person.zone_id),
              person.last_seen && site.when(person.last_seen),
            )}
          </span>
        </span>
      </label>
    </li>
  );
  return (
    <>
      {!people.some(isShown) && (
        <p class="quiet screen-only">{people.length ? t("Nothing matches.") : t("Nobody was signed in.")}</p>
      )}
      {SECTIONS.map(({ status, title, text }) => {
        const members = people.filter((person) => person.status === status);
        return (
          members.length > 0 && (
            <div key={status} class={members.some(isShown) ? "" : "print-only"}>
              <Card title={t(title)} text={text && t(text)}>
                <ul class="tiles">{members.map(tickOf)}</ul>
              </Card>
            </div>
          )
        );
      })}
    </>
  );
}
