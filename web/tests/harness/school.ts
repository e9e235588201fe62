import type { Server } from "./server";

const hoursToNoon = 12 - new Date().getUTCHours();

/** A time zone in which it is about noon, so that no test meets midnight. These names count westwards. */
export const NOON_ZONE = `Etc/GMT${hoursToNoon > 0 ? "-" : "+"}${Math.abs(hoursToNoon)}`;

/** The site's date, so many days ago. */
export function day(daysAgo = 0): string {
  return new Date(Date.now() + (hoursToNoon - 24 * daysAgo) * 3_600_000).toISOString().slice(0, 10);
}

export function pass(
  person_id: string,
  direction: "in" | "out",
  zone_id: string,
  clock?: string,
  daysAgo = 0,
) {
  return { person_id, direction, zone_id, timestamp: clock && `${day(daysAgo)}T${clock}` };
}

/** A hall with a lab in it, a gym, and four pupils. Nobody has come yet. */
export async function openSchool(server: Server) {
  await server.patch({
    name: "Hill School",
    zones: {
      hall: { name: "Main hall", capacity: 10 },
      lab: { name: "Lab", parent_id: "hall", capacity: 3 },
      gym: { name: "Gym" },
    },
  });
  await server.call("POST", "roster", [
    { person_id: "ann", name: "Ann Lee", groups: ["3b"], cards: [{ card_id: "7001" }] },
    { person_id: "bob", name: "Bob Ray", groups: ["3b"], cards: [{ card_id: "7002" }] },
    { person_id: "cat", name: "Cat Diaz", groups: ["3b"] },
    { person_id: "dan", name: "李丹", groups: ["4a"] },
  ]);
}
