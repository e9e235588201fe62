// A door counter on the school's gym, with enough of a past to learn from.

import { expect } from "@playwright/test";
import type { Status } from "../../src/api/types";
import { day } from "./school";
import type { Server } from "./server";

interface Day {
  /** They come at 06:00 and leave at 16:00. In each hour between, 20 more come and 20 leave. */
  people?: number;
  /** The share of exits that the counter sees. */
  exitsSeen?: number;
  /** The counter sees nobody after this hour. Today's events stop before noon. */
  lastHour?: number;
}

export function gateDay(
  daysAgo: number,
  { people = 60, exitsSeen = 1, lastHour = daysAgo ? 16 : 11 }: Day = {},
) {
  return Array.from({ length: lastHour - 5 }, (_, index) => 6 + index).map((hour) => ({
    zone_id: "gym",
    device_id: "gate",
    in: hour === 6 ? people : hour === 16 ? 0 : 20,
    out: Math.round(exitsSeen * (hour === 6 ? 0 : hour === 16 ? people : 20)),
    timestamp: `${day(daysAgo)}T${String(hour).padStart(2, "0")}:00`,
  }));
}

/** The days from `first` days ago to `last` days ago. */
export function gateDays(first: number, last: number, how: (daysAgo: number) => Day = () => ({})) {
  return Array.from({ length: first - last + 1 }, (_, index) => first - index).flatMap((daysAgo) =>
    gateDay(daysAgo, how(daysAgo)),
  );
}

/** Sends events of past days, and waits until history and the live counts have them all. */
export async function sendPast(server: Server, events: object[]) {
  await server.send(...events);
  await expect.poll(() => server.get<Status>("status")).toMatchObject({ pending: false, stale: false });
}
