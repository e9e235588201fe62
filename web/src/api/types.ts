// The dashboard's names for the schemas in src/api/openapi/*.toml. Times are RFC 3339 with the site's offset.
// `npm run types` writes the generated file. The bundle is built without it, so only types may be imported.

import type { components } from "../../generated/api";

export type Schemas = components["schemas"];

export type Role = Schemas["Role"];
export type Session = Schemas["Session"];
export type Key = Schemas["Key"];
export type Clock = Schemas["Clock"];

export type Settings = Schemas["Settings"];
export type ZoneSettings = Schemas["ZoneSettings"];
export type ClassSettings = Schemas["StoredClassSettings"];
export type Status = Schemas["SiteStatus"];
/** A list that an older dashboard left in the browser lacks some fields. */
export type SiteSummary = Optional<Schemas["SiteCount"], "timezone" | "silent" | "full_zones">;
export type SiteList = Omit<Schemas["Sites"], "sites"> & { sites: SiteSummary[] };

export type Occupancy = Schemas["Occupancy"];
export type OccupancyUpdate = Schemas["OccupancyUpdate"];
export type ZoneCount = Schemas["ZoneCount"];
export type CountForms = Schemas["CountForms"] & { count: number; identified: number };
export type ZoneEstimate = Schemas["ZoneEstimate"];
export type Forecast = Schemas["Forecast"];
export type Presence = Schemas["Presence"];
export type Bucket = Schemas["ZoneBucket"];
/** The dashboard never asks for a door's figures, so every bucket is a zone's. */
export type Stats = Omit<Schemas["Stats"], "buckets"> & {
  buckets: Extract<Schemas["Stats"]["buckets"][number], Bucket>[];
};

export type Person = Schemas["Named"];
export type Member = Schemas["Member"];
export type Membership = Schemas["Membership"];
export type Card = Schemas["Card"];
export type RosterReading = Schemas["RosterPreview"];
export type RosterDifference = Schemas["RosterDifference"];

export type Direction = Schemas["Direction"];
/** The dashboard always names the zone, and writes times as text. */
export type NewEvent = Optional<Schemas["StoredEvent"], "timestamp">;
/** Only the receipt of a swipe has `direction` and `over_capacity`. */
export type Receipt = Schemas["Receipt"] & Partial<Schemas["SwipeReceipt"]>;
export type TracedEvent = Schemas["TracedEvent"];
export type LogReading = Schemas["LogReading"];
export type LogImport = Schemas["Import"];
export type Upload = Schemas["Upload"];
export type Void = Schemas["Void"];
export type Replay = Schemas["Replay"];

export type Attendance = Schemas["Attendance"];
export type Attendee = Schemas["Attendee"];
export type AttendanceStatus = Attendee["status"];
export type MarkStatus = Schemas["MarkStatus"];
/** A lesson of the timetable. Only a window of time that is judged as a lesson has no class and date. */
export type Lesson = Schemas["Lesson"] & { class: string; date: string };
export type Muster = Schemas["Muster"];
export type MusterSummary = Schemas["MusterHeading"];
export type Mustered = Schemas["MusterPerson"];

export type Device = Schemas["Device"];
export type Source = Schemas["Source"];
export type Tallies = Pick<Device | Source, "accepted" | "duplicates" | "rejected">;
export type Alert = Schemas["Alert"];
export type AlertKind = Schemas["AlertKind"];
export type SiteAlert = Schemas["SiteAlert"];
export type Erasure = Schemas["Erasure"];
export type AuditEntry = Schemas["AuditEntry"];

/** Any reply that is one page of a list. */
type Page = Extract<Schemas[keyof Schemas], { next_cursor: Schemas["Cursor"] }>;
/** The rows of the paged list whose reply has them in the field `List`. */
export type RowOf<List extends string> = Extract<Page, Record<List, unknown[]>>[List][number];

type Optional<T, Keys extends keyof T> = Omit<T, Keys> & Partial<Pick<T, Keys>>;
