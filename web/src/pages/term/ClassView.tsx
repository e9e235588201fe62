import { useMemo } from "preact/hooks";
import type { Schemas } from "../../api/types";
import { longDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Card, joined, Row } from "../../ui/layout";
import { List, Waiting } from "../../ui/states";
import { pupilLines, type Totals } from "./lines";
import { useTermLoad } from "./load";
import type { TermQuery } from "./query";
import { RateCard } from "./RateCard";
import { ClassesSummary } from "./Summary";
import { isUnder } from "./sums";

interface Props {
  /** The classes of one subject and group. */
  slots: Totals["classes"];
  query: TermQuery;
}

const ofEach = (slots: Props["slots"]) => slots.map((slot) => ({ class: slot.class }));

function NotTaken({ slots, query }: Props) {
  const site = useSite();
  const { data, error } = useTermLoad<Schemas["Lessons"]>("lessons", query, ofEach(slots));
  const lessons = data
    ?.flatMap((reply) => reply.lessons.filter((lesson) => lesson.status === "not_taken"))
    .sort((one, other) => Date.parse(other.from) - Date.parse(one.from));
  return (
    <div class="screen-only">
      <Card
        title={t("Registers to fill in")}
        text={t("Until someone is marked, these lessons are in no rate.")}
      >
        <List of={{ data: lessons, error }} first={5} empty={t("None yet.")}>
          {(lesson) => (
            <Row
              key={`${lesson.class} ${lesson.date}`}
              title={
                <a href={site.href("roll-call", { class: lesson.class, date: lesson.date })}>
                  {longDay(lesson.from)}
                </a>
              }
              detail={joined(lesson.from.slice(11, 16), site.zoneName(lesson.zone_id), lesson.teacher)}
            />
          )}
        </List>
      </Card>
    </div>
  );
}

export function ClassView({ slots, query }: Props) {
  const { data, error } = useTermLoad<Totals>("attendance/totals", query, ofEach(slots));
  const pupils = useMemo(() => data && pupilLines(data.flatMap((reply) => reply.people)), [data]);
  const withGaps = slots.filter((slot) => slot.lessons_not_taken > 0);
  return (
    <>
      <ClassesSummary
        classes={data?.flatMap((reply) => reply.classes) ?? slots}
        threshold={query.threshold}
        under={pupils?.filter(({ sums }) => isUnder(query.threshold, sums)).length}
        pupils={pupils?.length}
      />
      {pupils ? (
        <RateCard
          title={t("Pupils")}
          kind="pupils"
          lines={pupils}
          query={query}
          empty={t("Nobody was expected at these lessons.")}
        />
      ) : (
        <Waiting error={error} />
      )}
      {withGaps.length > 0 && <NotTaken slots={withGaps} query={query} />}
    </>
  );
}
