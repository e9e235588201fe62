// What the page's address asks for.

import type { Params } from "../../api/client";
import type { ClassSettings } from "../../api/types";
import { param } from "../../app/router";
import type { Message } from "../../i18n/translate";
import type { Site } from "../../site/site";
import { now } from "../../time/clock";
import { addDays, isDay, wallTime } from "../../time/days";
import { secondsIn } from "../../time/durations";
import { groupedBy } from "./sums";

/** Both days are included. */
export interface Days {
  first: string;
  last: string;
}

export interface TermQuery extends Days {
  /** "term", one of `RECENT`, or "" for days that were chosen by their dates. */
  span: string;
  hasTerm: boolean;
  /** In percent, with at most one decimal. */
  threshold: number;
}

/** By their number of days. */
export const RECENT = new Map<string, Message>([
  ["7", "Last 7 days"],
  ["28", "Last 4 weeks"],
  ["84", "Last 12 weeks"],
]);

/** The server adds up 400 days, of which one may be an hour longer. */
export const MOST_DAYS = 399;
const USUAL_THRESHOLD = 90;
/** Classes that meet every few weeks start that much after the others. */
const STAGGER_DAYS = 28;

/** The term that most classes are in, or between terms the one that ended last. */
function termOf(classes: ClassSettings[], today: string): Days | undefined {
  const lastDayOf = ({ until }: ClassSettings) => (until && until <= today ? addDays(until, -1) : today);
  const begun = classes.filter(({ from }) => !from || from <= today);
  const last = begun.map(lastDayOf).sort().at(-1);
  if (!last) return undefined;
  const earliestEnd = addDays(last, -STAGGER_DAYS);
  const current = begun.filter((weekly) => lastDayOf(weekly) >= (last === today ? today : earliestEnd));
  const starts = current.flatMap(({ from }) => from ?? []).sort();
  if (2 * starts.length < current.length) return undefined;
  const usual = [...groupedBy(starts, String).values()].sort(
    (one, other) => other.length - one.length,
  )[0]![0]!;
  const earliestStart = addDays(usual, -STAGGER_DAYS);
  return { first: starts.find((start) => start >= earliestStart)!, last };
}

/** The server refuses a span that is too long, or that starts before the lessons that it keeps. */
function withinReach({ first, last }: Days, { settings }: Site): Days {
  const seconds = secondsIn(settings.attendance_retention ?? "");
  const oldestKept = seconds ? wallTime(now() - 1000 * seconds, settings.timezone).slice(0, 10) : "";
  const firsts = [first, addDays(last, 1 - MOST_DAYS), oldestKept <= last ? oldestKept : ""];
  return { first: firsts.sort().at(-1)!, last };
}

export function termQuery(site: Site): TermQuery {
  const today = site.date;
  const term = termOf(Object.values(site.settings.classes), today);
  const asked = Math.round(10 * Number(param("below"))) / 10;
  const rest = { hasTerm: Boolean(term), threshold: asked > 0 && asked <= 100 ? asked : USUAL_THRESHOLD };
  const [first, last] = [param("from"), param("to")];
  if (isDay(first) && isDay(last)) return { first, last, span: "", ...rest };
  const span = RECENT.has(param("span")) ? param("span") : term ? "term" : "28";
  const days = span === "term" ? term! : { first: addDays(today, 1 - Number(span)), last: today };
  return { ...withinReach(days, site), span, ...rest };
}

/** As the server's `from` and `to`. */
export const windowOf = ({ first, last }: Days) => ({ from: first, to: addDays(last, 1) });

/** The address of another view of the same days, with the same threshold. */
export function viewHref(site: Site, view: Params): string {
  const kept = ["span", "from", "to", "below"].map((name) => [name, param(name)] as const);
  return site.href("term", { ...view, ...Object.fromEntries(kept) });
}
