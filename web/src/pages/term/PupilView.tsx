import type { Attendance } from "../../api/types";
import { number, t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Card, Figure } from "../../ui/layout";
import { Calendar, type Visit } from "./Calendar";
import { OutputButtons } from "./output";
import { viewHref, type TermQuery } from "./query";
import { orderInAddress, RateTable, sorted, type Line } from "./RateTable";
import { Summary } from "./Summary";
import { bySubject, counted, STATUS_NAMES, subjectName, sumOf } from "./sums";

function visitsIn({ lessons, attendance }: Attendance): Visit[] {
  const subjects = new Map(lessons.map((lesson) => [lesson.class, subjectName(lesson)]));
  return attendance
    .flatMap(({ class: classId, date, from, status }) =>
      status === "unlisted"
        ? []
        : { classId: classId!, date: date!, from, status, subject: subjects.get(classId)! },
    )
    .sort((one, other) => Date.parse(one.from) - Date.parse(other.from));
}

/** In a reply about one pupil, a lesson's sums are that pupil's. */
function subjectLines({ lessons }: Attendance): Line[] {
  return bySubject(lessons).map((ofSubject) => {
    const first = ofSubject[0]!;
    return {
      id: first.class!,
      name: subjectName(first),
      detail: first.group ?? "",
      view: { class: first.class! },
      groups: [],
      sums: sumOf(ofSubject),
      cells: [],
    };
  });
}

interface Props {
  personId: string;
  name: string;
  record: Attendance;
  query: TermQuery;
}

export function PupilView({ personId, name, record, query }: Props) {
  const site = useSite();
  const visits = visitsIn(record);
  if (!visits.length) return <p class="quiet">{t("There were no lessons on these days.")}</p>;
  const sums = sumOf(record.lessons);
  const order = orderInAddress("name");
  const table = () => [
    [t("Id"), t("Name"), t("Day"), t("Starts"), t("Class"), t("Status")],
    ...visits.map(({ from, subject, status }) => [
      personId,
      name,
      from.slice(0, 10),
      from.slice(11, 16),
      subject,
      t(STATUS_NAMES[status]),
    ]),
  ];
  return (
    <>
      <Summary
        sums={sums}
        note={t("in {n} lesson that was taken|in {n} lessons that were taken", { n: counted(sums) })}
      >
        <Figure
          label={t("Lessons missed")}
          value={number(sums.absent + sums.excused)}
          note={t("{n} of them excused", { n: sums.excused })}
        />
        <Figure
          label={t("Times late")}
          value={number(sums.late)}
          note={t("left early: {n}", { n: sums.left_early })}
        />
      </Summary>
      <Card
        title={t("Calendar")}
        text={t("{n} lesson|{n} lessons", { n: visits.length })}
        actions={<OutputButtons name={name} days={query} table={table} />}
      >
        <Calendar visits={visits} />
      </Card>
      <Card title={t("By class")}>
        <RateTable
          title="Class"
          lines={sorted(subjectLines(record), order)}
          order={order}
          threshold={query.threshold}
          hrefOf={(line) => viewHref(site, line.view)}
        />
      </Card>
    </>
  );
}
