import { Check, Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { downloadCsv } from "../../api/download";
import type { Attendance, AttendanceStatus, Attendee, NewEvent } from "../../api/types";
import { byText, matches, nameOf } from "../../i18n/formats";
import { number, t, type Message } from "../../i18n/translate";
import { post, takeBack, waiting } from "../../offline/outbox";
import { useGet, useIsKept, useSite } from "../../site/hooks";
import { SearchBox } from "../../ui/fields";
import { Card, Figure, joined, type Tone } from "../../ui/layout";
import { Waiting } from "../../ui/states";
import { attempt, toast, UNDO_MS } from "../../ui/toasts";
import { canMark, onTime, type Lesson } from "./lesson";
import { PersonSheet } from "./PersonSheet";

const STATUSES: Record<AttendanceStatus, [Message, Tone]> = {
  present: ["Present", "good"],
  late: ["Late", "warn"],
  left_early: ["Left early", "warn"],
  absent: ["Absent", "bad"],
  excused: ["Excused", "info"],
  not_taken: ["Not taken", "plain"],
  unlisted: ["Not in this group", "plain"],
};
const ALWAYS_SUMMED: AttendanceStatus[] = ["present", "late", "absent", "excused"];
const FIRST = 120;

function Sums({ people }: { people: Attendee[] }) {
  return (
    <div class="figures large">
      {[...ALWAYS_SUMMED, "left_early" as const].map((status) => {
        const sum = people.filter((person) => person.status === status).length;
        const [label, tone] = STATUSES[status];
        return (
          (sum > 0 || ALWAYS_SUMMED.includes(status)) && (
            <Figure key={status} kind={sum ? tone : ""} label={t(label)} value={number(sum)} />
          )
        );
      })}
    </div>
  );
}

export function Register({ lesson }: { lesson: Lesson }) {
  const site = useSite();
  const params = {
    group: lesson.group,
    zone_id: lesson.zoneId,
    from: lesson.from,
    to: lesson.to,
    grace: lesson.grace,
  };
  const isKept = useIsKept(lesson.from);
  const { data, error } = useGet<Attendance>(isKept ? "attendance" : null, params, "live");
  const [openId, setOpenId] = useState<string>();
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(FIRST);
  if (isKept === false) return <p class="quiet">{t("Deleted by the retention limit.")}</p>;
  if (!data) return <Waiting error={error} />;
  if (!data.lessons.length) return <p class="quiet">{t("This lesson has not begun.")}</p>;

  const markable = canMark(site, lesson);
  const unsent = new Set(
    waiting.value.flatMap(({ siteId, event }) =>
      siteId === site.id && event.zone_id === lesson.zoneId ? event.person_id : [],
    ),
  );
  const people = data.attendance
    .filter((person) => matches(search, person.name, person.person_id))
    .sort(byText(nameOf));
  const open = data.attendance.find((person) => person.person_id === openId);
  // An event cannot be deleted, so it waits a moment in case the thumb slipped.
  const mark = (person: Attendee, event: NewEvent) => {
    const letter = post(site.id, event, { holdMs: UNDO_MS, correction: true });
    toast({
      text: t("Marked {name}.", { name: nameOf(person) }),
      undo: () => takeBack(letter) || toast({ text: t("That has already been sent."), failed: true }),
    });
  };

  const tileOf = (person: Attendee) => {
    const isUnsent = unsent.has(person.person_id);
    const [status, tone] = isUnsent ? (["Saving…", "good"] as const) : STATUSES[person.status];
    return (
      <li key={person.person_id} class={`pupil ${tone}`}>
        <button class="grow" onClick={() => setOpenId(person.person_id)}>
          <span class="row-title">{nameOf(person)}</span>
          <span class="status small">{joined(t(status), person.arrived && site.when(person.arrived))}</span>
        </button>
        {markable && !isUnsent && person.status === "absent" && (
          <button
            class="icon-button"
            title={t("Mark present")}
            aria-label={t("Mark {name} present", { name: nameOf(person) })}
            onClick={() => mark(person, onTime(site, lesson, person.person_id))}
          >
            <Check />
          </button>
        )}
      </li>
    );
  };
  const download = () =>
    attempt(
      downloadCsv(
        site.url("attendance", params),
        `roll-call-${lesson.group || site.id}-${lesson.from.slice(0, 10)}`,
      ),
    );

  return (
    <>
      <div class="card">
        <Sums people={data.attendance} />
      </div>
      <Card
        title={lesson.group || t("Everyone")}
        text={
          markable
            ? t("Tap a name to mark or excuse someone.")
            : lesson.zoneId
              ? t("To mark someone on a past day, say when the lesson started.")
              : t("To mark someone, choose a zone.")
        }
        actions={
          <>
            {data.attendance.length > 40 && (
              <SearchBox label={t("Find a person")} value={search} onChange={setSearch} />
            )}
            <button class="button" onClick={download}>
              <Download />
              {t("Export")}
            </button>
          </>
        }
      >
        <ul class="tiles">{people.slice(0, shown).map(tileOf)}</ul>
        {people.length > shown && (
          <button class="button more" onClick={() => setShown(shown * 4)}>
            {t("Show more")}
          </button>
        )}
      </Card>
      {open && (
        <PersonSheet
          person={open}
          status={t(STATUSES[open.status][0])}
          lesson={lesson}
          onMark={(event) => mark(open, event)}
          onClose={() => setOpenId(undefined)}
        />
      )}
    </>
  );
}
