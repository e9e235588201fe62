import { ROLE_NAMES } from "../../access/rights";
import type { AuditEntry } from "../../api/types";
import { shortDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import type { Site } from "../../site/site";

function textOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return value.map(textOf).join(", ") || "–";
  const parts = Object.entries(value).map(([key, part]) => `${key}: ${textOf(part)}`);
  return `(${parts.join("; ")})`;
}

function zoneNameIn({ site_id }: AuditEntry, zoneId: string, site: Site): string {
  return site_id === site.id ? site.zoneName(zoneId) : zoneId;
}

function lessonIn({ site_id, detail: { class: classId = "", date } }: AuditEntry, site: Site): string {
  const weekly = site_id === site.id ? site.settings.classes[classId] : undefined;
  return [weekly?.name ?? classId, weekly?.group, date && `(${shortDay(date, true)})`]
    .filter(Boolean)
    .join(" ");
}

/** An entry of the audit log as a sentence. `site` gives the clock, and the names of its own zones. */
export function sentenceOf(entry: AuditEntry, site: Site): string {
  const { action, detail, key } = entry;
  const who = key ?? t("Someone without a key");
  const name = detail.name ?? "";
  const n = detail.events ?? 0;
  const zones = (detail.zone_ids ?? []).map((id) => zoneNameIn(entry, id, site)).join(", ");
  switch (action) {
    case "site_created":
      return t("{who} added the site", { who });
    case "site_deleted":
      return t("{who} deleted the site", { who });
    case "settings_changed":
      return t("{who} changed {n} setting|{who} changed {n} settings", {
        who,
        n: (detail.changes?.length ?? 0) + (detail.more ?? 0),
      });
    case "roster_changed":
      return t("{who} changed the roster: {put} saved, {removed} removed", {
        who,
        put: detail.put ?? 0,
        removed: detail.removed ?? 0,
      });
    case "correction":
      return t("{who} corrected {zones} with {n} event|{who} corrected {zones} with {n} events", {
        who,
        zones,
        n,
      });
    case "person_erased":
      return t("{who} erased a person, with {n} event|{who} erased a person, with {n} events", { who, n });
    case "back_dated":
      return t(
        "{who} sent {n} event for {zones} over a day late, dated {from}|{who} sent {n} events for {zones} over a day late, dated from {from}",
        { who, n, zones, from: site.when(detail.from) },
      );
    case "events_voided":
      return t("{who} voided {n} event|{who} voided {n} events", { who, n });
    case "void_undone":
      return t("{who} undid the void of {n} event|{who} undid the void of {n} events", { who, n });
    case "events_moved":
      return t(
        "{who} moved {n} event to the site’s time zone|{who} moved {n} events to the site’s time zone",
        { who, n },
      );
    case "clock_corrected":
      return t(
        "The server’s clock was set right, and {n} event was moved with it|The server’s clock was set right, and {n} events were moved with it",
        { n },
      );
    case "clock_confirmed":
      return t("{who} confirmed the server’s time", { who });
    case "alert_acknowledged":
      return t("{who} acknowledged an alert", { who });
    case "events_dropped":
      return t("The retention limit deleted the events before {time}", { time: site.when(detail.before) });
    case "excuse_added":
      return t("{who} added an excuse", { who });
    case "excuse_removed":
      return t("{who} withdrew an excuse", { who });
    case "sketch_removed":
      return t("{who} removed the sketch “{name}”", { who, name });
    case "rejected_replayed":
      return t("{who} tried {n} rejected message again|{who} tried {n} rejected messages again", {
        who,
        n: detail.replayed ?? 0,
      });
    case "reconciled":
      return t("{who} ran a recount, which was off by {n}", { who, n: detail.difference ?? 0 });
    case "key_added":
      return t("The key “{name}” was added: {role}", {
        name,
        role: detail.role ? t(ROLE_NAMES[detail.role]) : "",
      });
    case "key_revoked":
      return t("The key “{name}” was revoked", { name });
    case "key_invited":
      return t("{who} made a sign-in link for the key “{name}”", { who, name });
    case "lesson_cancelled":
      return t("{who} cancelled the lesson {lesson}", { who, lesson: lessonIn(entry, site) });
    case "lesson_moved":
      return t("{who} moved the lesson {lesson}", { who, lesson: lessonIn(entry, site) });
    case "lessons_changed":
      return t("{who} changed single lessons with a timetable file", { who });
    case "lesson_restored":
      return t("{who} put the lesson {lesson} back as the timetable has it", {
        who,
        lesson: lessonIn(entry, site),
      });
    case "phone_forgotten":
      return t("{who} had a pupil’s phone forgotten", { who });
    default:
      // A later server may know more actions.
      return `${who}: ${String(action satisfies never)}`;
  }
}

/** A line for each setting or count that an entry changed. */
export function changesOf(entry: AuditEntry, site: Site): string[] {
  const { detail } = entry;
  const lines = (detail.changes ?? []).map(({ setting, was, now }) => {
    const values = { setting, was: textOf(was), now: textOf(now) };
    if (was == null) return t("{setting} was set to {now}", values);
    if (now == null) return t("{setting} was removed, and had been {was}", values);
    return t("{setting} went from {was} to {now}", values);
  });
  for (const { zone_id, before, after } of detail.counts ?? []) {
    const values = { zone: zoneNameIn(entry, zone_id, site), before, after };
    lines.push(
      t(before === after ? "{zone} stayed at {after}" : "{zone} went from {before} to {after}", values),
    );
  }
  if (detail.more) lines.push(t("and {n} more", { n: detail.more }));
  if (detail.changes && detail.from) lines.push(t("Counts from {time}", { time: site.when(detail.from) }));
  return lines;
}
