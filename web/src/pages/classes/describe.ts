// A class in words.

import type { ClassSettings } from "../../api/types";
import { dayRange, duration, weekdayNames } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import type { Site } from "../../site/site";
import { addDays, WEEKDAY_IDS } from "../../time/days";
import { SECONDS, secondsIn } from "../../time/durations";
import { joined } from "../../ui/layout";

type Dated = Pick<ClassSettings, "from" | "until">;

/** People think of the last day with a class, and the server of the first without it. */
export const lastDayOf = ({ until }: Dated) => until && addDays(until, -1);

/** Checks the days of a form, and gives them as the server takes them. */
export function datesFrom(first: string | null, last: string | null) {
  if (first && last && last < first) throw new Error(t("The last day is before the first."));
  return { from: first, until: last && addDays(last, 1) };
}

export const weeksOf = ({ every = "1w" }: Pick<ClassSettings, "every">) => secondsIn(every) / SECONDS.w!;

export const everyText = (n: number) => t("Every week|Every {n} weeks", { n });

export function weekdaysOf({ days }: ClassSettings): number[] {
  return WEEKDAY_IDS.flatMap((day, index) => (days.includes(day) ? index : []));
}

export const EVIDENCE_NAMES = { swipe: "A swipe for each lesson", stay: "Being in the room" } as const;

/** The class's substitute, unless their days are over. */
export function substituteOf(weekly: ClassSettings | undefined, site: Site) {
  const until = weekly?.substitute?.until;
  return until && until <= site.date ? undefined : weekly?.substitute;
}

function substituteText(weekly: ClassSettings, site: Site): string | undefined {
  const substitute = substituteOf(weekly, site);
  if (!substitute) return undefined;
  const days = dayRange(substitute.from, lastDayOf(substitute));
  return t("substitute {name}", { name: days ? `${substitute.teacher} (${days})` : substitute.teacher });
}

/** What sets one class apart from another, always in the same order. */
function traitsOf(weekly: ClassSettings, site: Site): (string | undefined)[] {
  return [
    weekly.group,
    site.zoneName(weekly.zone_id),
    weekdayNames(weekdaysOf(weekly)) || t("no weekday"),
    `${weekly.start}–${weekly.end}`,
    weeksOf(weekly) > 1 ? everyText(weeksOf(weekly)) : undefined,
    weekly.teacher,
    dayRange(weekly.from, lastDayOf(weekly)) || undefined,
    substituteText(weekly, site),
  ];
}

export const detailOf = (weekly: ClassSettings, site: Site) => joined(...traitsOf(weekly, site));

/** The class as it will be, with "was → now" for whatever changes. */
export function changeText(before: ClassSettings, after: ClassSettings, site: Site): string {
  const rulesOf = ({ name, grace, early = "30m", evidence }: ClassSettings) => [
    name,
    t("late after {time}", { time: duration(secondsIn(grace)) }),
    t("swipes from {time} before", { time: duration(secondsIn(early)) }),
    evidence && t(EVIDENCE_NAMES[evidence]),
  ];
  const arrow = (was?: string, now?: string) => was !== now && `${was ?? "–"} → ${now ?? "–"}`;
  const [traits, rules] = [traitsOf(before, site), rulesOf(before)];
  return joined(
    ...traitsOf(after, site).map((now, index) => arrow(traits[index], now) || now),
    ...rulesOf(after).map((now, index) => arrow(rules[index], now)),
  );
}
