// Reads lessons and their registers, and keeps today's in the browser for when the server is gone.

import { useEffect } from "preact/hooks";
import { may, session } from "../../access/rights";
import { json, Refusal } from "../../api/client";
import type { Attendance, Lesson, Schemas } from "../../api/types";
import { useLoad, type Loaded } from "../../api/useLoad";
import { t } from "../../i18n/translate";
import { isRefused, sentMarks, unsentMarks, type QueuedMark } from "../../offline/marks";
import { keep, keysUnder, recall } from "../../offline/storage";
import { useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import { dateToday, dayOf, idOf, type LessonId } from "./lessons";
import { withMarks, type Register } from "./withMarks";

/** A whole school's registers would not fit in a browser's storage. */
const MOST_KEPT = 24;
const LIST_MS = 15_000;
/** Marks and check-ins are no events, so the live counts do not announce them. */
const REGISTER_MS = 3000;
const KEEPER_MS = 120_000;

const prefixOf = (site: Site) => `register:${encodeURIComponent(site.id)}:`;
const keyOf = (site: Site, lesson: LessonId) => `${prefixOf(site)}${lesson.date}:${lesson.class}`;
const ofSite = (site: Site, marks: QueuedMark[]) => marks.filter(({ siteId }) => siteId === site.id);

export const keptRegister = (site: Site, lesson: LessonId) => recall<Register>(keyOf(site, lesson));

function keptLessons(site: Site, day: string): Lesson[] | undefined {
  const kept = recall<{ day: string; lessons: Lesson[] }>(`lessons:${site.id}`);
  return kept?.day === day ? kept.lessons : undefined;
}

async function readLessons(site: Site, day: string): Promise<Lesson[]> {
  const asker = session.peek();
  const lessons = (await json<Schemas["Lessons"]>(site.url("lessons", { date: day }))).lessons as Lesson[];
  if (day === dateToday(site) && session.peek() === asker) keep(`lessons:${site.id}`, { day, lessons });
  return lessons;
}

/** `sent` is how many of `sentMarks` the register is sure to have. */
async function readRegister(site: Site, id: LessonId): Promise<Register & { sent: number }> {
  const [asker, sent, key] = [session.peek(), sentMarks.peek().length, keyOf(site, id)];
  const reply = await json<Attendance>(site.url("attendance", idOf(id))).catch((error: unknown) => {
    if (isRefused(error)) keep(key, undefined);
    throw error;
  });
  const [lesson] = reply.lessons as Lesson[];
  if (!lesson) throw new Refusal(404, "not_found", t("The class has no lesson on this day."));
  const register = { lesson, people: reply.attendance };
  // The session may have ended meanwhile.
  if (session.peek() === asker) {
    const hasRoom = recall(key) || keysUnder(prefixOf(site)).length < MOST_KEPT;
    const isWanted = hasRoom && dayOf(lesson) === dateToday(site);
    keep(key, isWanted ? withMarks(register, ofSite(site, sentMarks.peek().slice(sent))) : undefined);
  }
  return { ...register, sent };
}

/** The lessons of a day. Until the server answers, today's are those that the browser has kept. */
export function useLessons(day: string): Loaded<Lesson[]> {
  const site = useSite();
  const { data, error } = useLoad(`${site.id} ${day}`, () => readLessons(site, day), {
    every: LIST_MS,
    revision: sentMarks.value.length,
  });
  return { data: data ?? keptLessons(site, day), error };
}

/** A lesson's register, with the marks made on this device that the server's reply lacks. */
export function useRegister(id: LessonId): Loaded<Register> {
  const site = useSite();
  const { data, error } = useLoad(keyOf(site, id), () => readRegister(site, id), {
    every: REGISTER_MS,
    follow: site.live.version,
    revision: sentMarks.value.length,
  });
  const read = isRefused(error) ? undefined : (data ?? keptRegister(site, id));
  const marks = [...(data ? sentMarks.value.slice(data.sent) : []), ...unsentMarks.value];
  return { data: read && withMarks(read, ofSite(site, marks)), error };
}

async function ownLessonsToday(site: Site): Promise<Lesson[]> {
  const { role, name } = session.peek() ?? {};
  const isOwn = (teacher?: string | null) => Boolean(name) && teacher?.toLowerCase() === name?.toLowerCase();
  const teaches = Object.values(site.settings.classes).some(
    ({ teacher, substitute }) => isOwn(teacher) || isOwn(substitute?.teacher),
  );
  const lessons = teaches ? await readLessons(site, dateToday(site)) : [];
  return lessons.filter((lesson) => role === "teacher" || isOwn(lesson.teacher));
}

async function renewKept(site: Site) {
  const opened: Lesson[] = [];
  for (const key of keysUnder(prefixOf(site))) {
    const lesson = recall<Register>(key)?.lesson;
    if (lesson && dayOf(lesson) === dateToday(site)) opened.push(lesson);
    else keep(key, undefined);
  }
  const wanted = new Map(
    [...(await ownLessonsToday(site)), ...opened].map((each) => [keyOf(site, each), each]),
  );
  for (const lesson of [...wanted.values()].slice(0, MOST_KEPT)) {
    if (!may("register", site.id)) return;
    await readRegister(site, lesson).catch((error: unknown) => {
      if (!isRefused(error)) throw error;
    });
  }
}

/** Keeps fresh copies of today's registers: the key's own, and those that were opened on this device. */
export function useKeptRegisters() {
  const site = useSite();
  const key = `${site.id} ${Object.keys(site.settings.classes).length}`;
  useLoad(key, () => renewKept(site), { every: KEEPER_MS, optional: true });
  // A sent mark has left the queue, and the connection may be gone before its register is read again.
  useEffect(() => {
    let seen = sentMarks.peek().length;
    return sentMarks.subscribe((all) => {
      const marks = ofSite(site, all.slice(seen));
      seen = all.length;
      for (const key of new Set(marks.map(({ mark }) => keyOf(site, mark)))) {
        const kept = recall<Register>(key);
        if (kept) keep(key, withMarks(kept, marks));
      }
    });
  }, [site]);
}
