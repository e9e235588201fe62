import { CalendarRange } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { may } from "../../access/rights";
import type { Attendance } from "../../api/types";
import type { Loaded } from "../../api/useLoad";
import { param } from "../../app/router";
import { dayRange, nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { addDays } from "../../time/days";
import { joined, PageHead } from "../../ui/layout";
import { Empty, Notice, Waiting } from "../../ui/states";
import { ClassView } from "./ClassView";
import type { Totals } from "./lines";
import { useTermLoad } from "./load";
import { Overview } from "./Overview";
import { PupilView } from "./PupilView";
import { MOST_DAYS, termQuery, viewHref, type TermQuery } from "./query";
import { bySubject, subjectName } from "./sums";
import { TermFilters } from "./TermFilters";

interface FrameProps {
  title: string;
  detail?: string;
  /** The view of the whole term that this one lies within. */
  within?: "classes" | "pupils";
  query: TermQuery;
  /** What the children show. */
  loaded: Loaded<unknown>;
  children: ComponentChildren;
}

function faultOf({ first, last }: TermQuery): string | undefined {
  if (last < first) return t("The last day is before the first.");
  return last >= addDays(first, MOST_DAYS) ? t("Choose at most {n} days.", { n: MOST_DAYS }) : undefined;
}

function Frame({ title, detail, within, query, loaded: { data, error, readAt }, children }: FrameProps) {
  const site = useSite();
  const fault = faultOf(query);
  const text = (
    <div class="trail term-trail">
      <span class="print-only">{site.name} ·&nbsp;</span>
      {within && (
        <a class="screen-only" href={viewHref(site, { view: within })}>
          {t("Term")}
        </a>
      )}
      {joined(
        detail,
        !fault && dayRange(query.first, query.last),
        Boolean(error && data) && t("As of {time}", { time: site.when(readAt) }),
      )}
    </div>
  );
  return (
    <>
      <PageHead title={title} text={text} />
      <TermFilters query={query} />
      {fault ? <Notice tone="warn">{fault}</Notice> : data ? children : <Waiting error={error} />}
      {Boolean(data) && (
        <p class="muted small">
          {t(
            "The rate is the share of lessons attended, rounded down. Late and left early count as attended, and excused as missed. A register that was not taken is in no rate.",
          )}
        </p>
      )}
    </>
  );
}

function PupilPage({ personId, totals, query }: { personId: string; totals?: Totals; query: TermQuery }) {
  const questions = faultOf(query) ? [] : [{ timetable: true, person_id: personId }];
  const loaded = useTermLoad<Attendance>("attendance", query, questions);
  const record = loaded.data?.[0];
  const listed = totals?.people.find((person) => person.person_id === personId);
  const name = nameOf(listed ?? record?.attendance[0] ?? { person_id: personId, name: null });
  const detail = joined(name !== personId && personId, listed?.groups.join(", "));
  return (
    <Frame title={name} detail={detail} within="pupils" query={query} loaded={loaded}>
      {record && <PupilView personId={personId} name={name} record={record} query={query} />}
    </Frame>
  );
}

function NoTimetable() {
  const site = useSite();
  return (
    <div class="card">
      <Empty
        icon={CalendarRange}
        title={t("There are no classes yet")}
        text={t("This page adds up the lessons of the timetable, by class and by pupil.")}
      >
        {may("admin") && (
          <a class="button primary" href={site.href("setup", { tab: "classes" })}>
            {t("Upload a timetable")}
          </a>
        )}
      </Empty>
    </div>
  );
}

/** As on a new page, the keyboard and a screen reader start from the top when `place` changes. */
function useStartAtTop(place: string) {
  const last = useRef(place);
  useEffect(() => {
    if (last.current === place) return;
    last.current = place;
    scrollTo(0, 0);
    document.querySelector("main")?.focus({ preventScroll: true });
  }, [place]);
}

/** The whole term's totals stay loaded under a class's or a pupil's view, so that going back takes no time. */
export function TermPage() {
  const site = useSite();
  const query = termQuery(site);
  const [personId, classId] = [param("person"), param("class")];
  const loaded = useTermLoad<Totals>("attendance/totals", query, faultOf(query) ? [] : [{ timetable: true }]);
  const totals = loaded.data?.[0];
  useStartAtTop(`${personId} ${classId}`);

  if (personId) return <PupilPage personId={personId} totals={totals} query={query} />;
  if (classId) {
    const slots = bySubject(totals?.classes ?? []).find((each) =>
      each.some((slot) => slot.class === classId),
    );
    const title = slots ? joined(subjectName(slots[0]!), slots[0]!.group) : t("Class");
    return (
      <Frame title={title} within="classes" query={query} loaded={loaded}>
        {slots ? (
          <ClassView slots={slots} query={query} />
        ) : (
          <p class="quiet">{t("There were no lessons on these days.")}</p>
        )}
      </Frame>
    );
  }
  const hasNoClasses = !totals?.lessons && !Object.keys(site.settings.classes).length;
  return (
    <Frame title={t("Term")} query={query} loaded={loaded}>
      {hasNoClasses ? <NoTimetable /> : totals && <Overview totals={totals} query={query} />}
    </Frame>
  );
}
