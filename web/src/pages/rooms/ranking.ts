import type { Bucket } from "../../api/types";
import { byText, percent } from "../../i18n/formats";
import { number, type Message } from "../../i18n/translate";

export interface Measure {
  id: "utilisation" | "in_use" | "average" | "peak" | "footfall";
  title: Message;
  isShare?: boolean;
}

export const MEASURES: Measure[] = [
  { id: "utilisation", title: "Utilisation", isShare: true },
  { id: "in_use", title: "In use", isShare: true },
  { id: "average", title: "Average" },
  { id: "peak", title: "Peak" },
  { id: "footfall", title: "Footfall" },
];

export type Room = Omit<Bucket, "name"> & { name: string };

export function textOf(room: Room, { id, isShare }: Measure): string {
  return isShare ? percent(room[id]) : number(room[id]);
}

export const isUnused = (room: Room) => room.footfall === 0 && room.peak === 0;

/** Utilisation compares rooms best, but only if each has a capacity. A room with neither figure has no say. */
export function usualMeasure(rooms: Room[]): Measure {
  return MEASURES[rooms.every((room) => room.utilisation !== null || room.in_use === null) ? 0 : 1]!;
}

/** The busiest first and the unused last. A used room that lacks the measure comes after those that have it. */
export function ranked(rooms: Room[], { id }: Measure): Room[] {
  const byName = byText((room: Room) => room.name);
  return [...rooms].sort(
    (one, other) =>
      +isUnused(one) - +isUnused(other) ||
      (isUnused(one) ? 0 : (other[id] ?? -1) - (one[id] ?? -1)) ||
      other.average - one.average ||
      byName(one, other),
  );
}
