import { CalendarOff } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { may } from "../../access/rights";
import type { Lesson } from "../../api/types";
import { param, route, setParams } from "../../app/router";
import { byText, longDay } from "../../i18n/formats";
import { t, type Message } from "../../i18n/translate";
import { unsentMarks } from "../../offline/marks";
import { useSite } from "../../site/hooks";
import { DayPicker, useDay } from "../../ui/DayPicker";
import { Select, type Option } from "../../ui/fields";
import { Badge, Card, joined, PageHead } from "../../ui/layout";
import { Segments } from "../../ui/Segments";
import { Empty, List, Waiting } from "../../ui/states";
import { rememberChoice } from "./lastChoice";
import { dateToday, hoursOf, idOf, isSame, phaseOf, titleOf } from "./lessons";
import { useLessons } from "./registers";

const PHASES: [ReturnType<typeof phaseOf>, Message][] = [
  ["running", "Under way"],
  ["ahead", "Still to come"],
  ["over", "Earlier today"],
];
const FIRST = 24;

/** A list that was kept for want of the server may still call a lesson upcoming that has begun. */
function isNotTaken(lesson: Lesson): boolean {
  return lesson.status === "not_taken" || (lesson.status === "upcoming" && phaseOf(lesson) !== "ahead");
}

function Outcome({ lesson }: { lesson: Lesson }) {
  const site = useSite();
  const n = unsentMarks.value.filter(({ siteId, mark }) => siteId === site.id && isSame(mark, lesson)).length;
  if (lesson.status === "cancelled") return <Badge tone="plain">{t("Cancelled")}</Badge>;
  if (n) return <Badge tone="info">{t("{n} unsent", { n })}</Badge>;
  if (isNotTaken(lesson)) return <Badge tone="warn">{t("Not taken")}</Badge>;
  if (lesson.status === "upcoming") return null;
  const came = lesson.present + lesson.late + lesson.left_early;
  return (
    <Badge tone="good">
      {t("{n} of {total}", { n: came, total: came + lesson.absent + lesson.excused })}
    </Badge>
  );
}

function Lessons({ title, lessons }: { title: string; lessons: Lesson[] }) {
  const site = useSite();
  if (!lessons.length) return null;
  return (
    <Card title={title}>
      <List of={{ data: lessons }} empty="" first={FIRST}>
        {(lesson) => (
          <li key={`${lesson.date} ${lesson.class}`}>
            <a
              class={`lesson ${lesson.status === "cancelled" ? "cancelled" : phaseOf(lesson)}`}
              href={site.href("roll-call", { ...route.value.params, ...idOf(lesson) })}
            >
              <span class="grow">
                <span class="row-title">{titleOf(lesson)}</span>
                <span class="muted small">
                  {joined(
                    hoursOf(lesson),
                    site.zoneName(lesson.zone_id),
                    may("people") && lesson.teacher,
                    lesson.moved && t("Moved"),
                  )}
                </span>
              </span>
              <Outcome lesson={lesson} />
            </a>
          </li>
        )}
      </List>
    </Card>
  );
}

function Filters({ lessons, notTaken }: { lessons: Lesson[]; notTaken: number }) {
  const select = (name: "teacher" | "group", label: string) => {
    const values = [...new Set(lessons.flatMap((lesson) => lesson[name] ?? []))].sort(byText(String));
    return (
      <Select
        label={label}
        value={param(name)}
        onChange={(value) => setParams({ [name]: value })}
        options={[["", t("Everyone")], ...values.map((value): Option => [value, value])]}
      />
    );
  };
  return (
    <div class="filters">
      {select("teacher", t("Teacher"))}
      {select("group", t("Group"))}
      <Segments
        label={t("The day’s lessons")}
        value={param("only")}
        onChange={(only) => setParams({ only })}
        options={[
          { value: "", label: t("All lessons") },
          { value: "not_taken", label: joined(t("Not taken"), String(notTaken)) },
        ]}
      />
    </div>
  );
}

/** A day's lessons: a teacher's own, or the whole school's with filters. */
export function LessonList() {
  const site = useSite();
  const today = dateToday(site);
  const day = useDay(today);
  const { data, error } = useLessons(day);
  useEffect(() => rememberChoice(site), [site]);
  const chosen = (data ?? []).filter((lesson) =>
    (["teacher", "group"] as const).every((name) => !param(name) || lesson[name] === param(name)),
  );
  const shown = param("only") ? chosen.filter(isNotTaken) : chosen;
  return (
    <>
      <PageHead title={t("Roll call")} text={longDay(day)}>
        <DayPicker today={today} future />
      </PageHead>
      {!data ? (
        <Waiting error={error} />
      ) : data.length === 0 ? (
        <div class="card">
          <Empty
            icon={CalendarOff}
            title={t("No lessons on this day")}
            text={
              Object.keys(site.settings.classes).length
                ? undefined
                : t("No class names you as its teacher yet. An administrator can change that.")
            }
          />
        </div>
      ) : (
        <div class="stack lessons">
          {may("people") && <Filters lessons={data} notTaken={chosen.filter(isNotTaken).length} />}
          {day === today ? (
            PHASES.map(([phase, title]) => (
              <Lessons
                key={phase}
                title={t(title)}
                lessons={shown.filter((each) => phaseOf(each) === phase)}
              />
            ))
          ) : (
            <Lessons key={day} title={t("The day’s lessons")} lessons={shown} />
          )}
          {shown.length === 0 && <p class="quiet">{t("Nothing matches.")}</p>}
        </div>
      )}
    </>
  );
}
