// What the key of this browser's session allows. The server decides; this only keeps the page from asking in vain.

import { signal } from "@preact/signals";
import type { Role, Session } from "../api/types";
import type { Message } from "../i18n/translate";

/** `register` is lessons, marks and attendance, of which a teacher gets only their own. `people` is all other names. */
export type Right = "send" | "counts" | "register" | "muster" | "people" | "admin";

const RIGHTS: Record<Role, Right[]> = {
  ingest: ["send"],
  counts: ["counts"],
  teacher: ["counts", "register", "muster"],
  staff: ["send", "counts", "register", "muster", "people"],
  admin: ["send", "counts", "register", "muster", "people", "admin"],
};

export const ROLE_NAMES: Record<Role, Message> = {
  ingest: "Sends events only",
  counts: "Counts only",
  teacher: "Teacher",
  staff: "Staff",
  admin: "Administrator",
};

/** Null while nobody is signed in, and undefined until that is known. */
export const session = signal<Session | null | undefined>(undefined);

export function reaches(siteId: string): boolean {
  const held = session.value;
  return Boolean(held) && (held?.site_id ?? siteId) === siteId;
}

export function may(right: Right, siteId?: string): boolean {
  const held = session.value;
  return !!held && RIGHTS[held.role].includes(right) && (siteId === undefined || reaches(siteId));
}

/** The page that a site opens on. */
export function homePage(): string {
  return session.value?.role === "teacher" ? "roll-call" : "now";
}

/** Of pages, tabs and the like, those for which the key has one of the rights that they name. */
export function permitted<T extends { needs?: Right[] }>(choices: T[]): T[] {
  return choices.filter(({ needs }) => !needs || needs.some((right) => may(right)));
}
