// Lessons for the school, whose clock says about noon.

import type { Page } from "@playwright/test";
import type { Attendance } from "../../src/api/types";
import { chinese } from "../../src/i18n/zh";
import { WEEKDAY_IDS, weekdayOf } from "../../src/time/days";
import { day } from "./school";
import type { Server } from "./server";

export const SMALL_PHONE = { width: 360, height: 740 };

/** Weber has Art, which is over, and Maths, which is under way. Okafor has the weekly Latin, and Music tonight. */
export function addTimetable(server: Server) {
  const daily = { group: "3b", zone_id: "lab", days: WEEKDAY_IDS, teacher: "weber", from: day(14) };
  const okafors = { ...daily, group: "4a", zone_id: "gym", teacher: "okafor" };
  return server.patch({
    classes: {
      art: { ...daily, name: "Art", start: "08:30", end: "09:15" },
      maths: { ...daily, name: "Maths", start: "11:00", end: "15:00" },
      latin: {
        ...okafors,
        name: "Latin",
        start: "11:00",
        end: "15:00",
        days: [WEEKDAY_IDS[weekdayOf(day())]],
      },
      music: { ...okafors, name: "Music", start: "22:00", end: "22:45" },
    },
  });
}

export const registerPage = (server: Server, id: string, date = day()) =>
  server.page(`roll-call?class=${id}&date=${date}`);

/** Today's register as the server has it. */
export async function attendees(server: Server, id: string) {
  return (await server.get<Attendance>(`attendance?class=${id}&date=${day()}`)).attendance;
}

/** Such as "ann:present bob:absent". */
export async function statuses(server: Server, id: string): Promise<string> {
  return (await attendees(server, id)).map(({ person_id, status }) => `${person_id}:${status}`).join(" ");
}

export const openSheet = (page: Page, name: string) =>
  page.getByRole("button", { name: new RegExp(`^${name}`) }).click();

type Message = keyof typeof chinese;

/** For a test that runs in each language. `say` gives a message's text there. */
export const LANGUAGES = [
  { name: "English", use: { locale: "en-GB" }, textOf: (message: Message): string => message },
  {
    name: "Chinese",
    use: { locale: "zh-CN", colorScheme: "dark" } as const,
    textOf: (message: Message) => chinese[message],
  },
].map(({ name, use, textOf }) => ({
  name,
  use: { ...use, viewport: SMALL_PHONE },
  say: (message: Message, values: Record<string, string | number> = {}) =>
    textOf(message).replace(/\{(\w+)\}/g, (_, key: string) => String(values[key])),
}));
