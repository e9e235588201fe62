import type { Card, Member, Membership, RosterDifference, RosterReading } from "../../api/types";
import { nameOf, shortDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { joined, Row } from "../../ui/layout";
import { List } from "../../ui/states";
import { DifferenceBadge } from "../setup/ListUpload";
import { lastDayOf, withDays } from "./dates";

function without<T>(items: T[] = [], others: T[] = []): T[] {
  const known = new Set(others.map((other) => JSON.stringify(other)));
  return items.filter((item) => !known.has(JSON.stringify(item)));
}

function groupLines(before: Member | null, after: Member | null): string[] {
  if (!after) return before!.groups.map((group) => t("leaves {group}", { group }));
  const lost = without(before?.memberships, after.memberships);
  const gained = without(after.memberships, before?.memberships);
  const isEndOf = (old: Membership, next: Membership) =>
    old.group === next.group && old.from === next.from && next.until !== undefined;
  const ended = gained.filter((next) => lost.some((old) => isEndOf(old, next)));
  return [
    ...ended.map((each) =>
      t("leaves {group} after {day}", { group: each.group, day: shortDay(lastDayOf(each)!, true) }),
    ),
    ...lost
      .filter((old) => !ended.some((next) => isEndOf(old, next)))
      .map((each) => t("leaves {group}", { group: withDays(each.group, each) })),
    ...without(gained, ended).map((each) => t("joins {group}", { group: withDays(each.group, each) })),
  ];
}

function cardLines(before: Member | null, after: Member | null): string[] {
  const gained = without(after?.cards, before?.cards);
  const ended = gained.filter((card) => card.removed);
  const isEnded = ({ card_id, from }: Card) =>
    ended.some((card) => card.card_id === card_id && card.from === from);
  const lost = without(before?.cards, after?.cards).filter((card) => !card.removed && !isEnded(card));
  return [
    ...ended.map((card) => t("card {card} ends", { card: card.card_id })),
    ...lost.map((card) => t("loses card {card}", { card: withDays(card.card_id, card) })),
    ...without(gained, ended).map((card) => t("gets card {card}", { card: withDays(card.card_id, card) })),
  ];
}

function linesOf({ before, after }: RosterDifference): string[] {
  const isRenamed = before && after && before.name !== after.name;
  return [
    ...(isRenamed ? [t("name: {was} → {now}", { was: before.name ?? "–", now: after.name ?? "–" })] : []),
    ...groupLines(before, after),
    ...cardLines(before, after),
  ];
}

/** What saving a roster file would change. */
export function RosterDifferences({ reading }: { reading: RosterReading }) {
  const { added, changed, removed, differences: listed } = reading;
  const total = added + changed + removed;
  return (
    <section aria-label={t("Differences")}>
      <p class="strong" role="status">
        {total
          ? t("{added} to add, {changed} to change, {removed} to remove.", { added, changed, removed })
          : t("The roster already has all of this. Nothing would change.")}
      </p>
      {listed.length < total && (
        <p class="muted small">{t("The first {n} are listed.", { n: listed.length })}</p>
      )}
      {total > 0 && (
        <List of={{ data: listed }} first={10} empty="">
          {(each) => (
            <Row
              key={each.person_id}
              title={nameOf((each.after ?? each.before)!)}
              detail={joined(each.person_id, ...linesOf(each))}
            >
              <DifferenceBadge {...each} />
            </Row>
          )}
        </List>
      )}
    </section>
  );
}
