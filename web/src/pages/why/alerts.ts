import type { Alert } from "../../api/types";
import { t } from "../../i18n/translate";
import type { Site } from "../../site/site";
import { excessOf } from "../../ui/Fullness";
import type { Tone } from "../../ui/layout";
import { ALERT_KINDS } from "./alertKinds";

/** A kind that this page does not know gets -1, and so comes first. */
const rankOf = (alert: Alert) => ALERT_KINDS.findIndex(([kind]) => kind === alert.kind);

export const toneOf = (alert: Alert): Tone => ALERT_KINDS[rankOf(alert)]?.[1] ?? "warn";

/** The most severe first, and of one kind the newest. */
export function bySeverity(one: Alert, other: Alert): number {
  return rankOf(one) - rankOf(other) || other.id - one.id;
}

/**
 * Whether an open alert's zone is back within its capacity. The server resolves the alert only when the zone
 * is well below that, so that a count at the limit does not raise one alert after another.
 */
export function isEasing({ kind, subject }: Alert, site: Site): boolean {
  const zone = kind === "over_capacity" && site.occupancy(subject ?? "");
  return !!zone && excessOf(zone) === 0;
}

/** What an alert means, in the reader's language. The server's own message has the detail. */
export function meaningOf(alert: Alert, names: Pick<Site, "zoneName" | "deviceName">): string {
  const id = alert.subject ?? "";
  const device = names.deviceName(id);
  return t(ALERT_KINDS[rankOf(alert)]?.[2] ?? "The server has a problem", {
    zone: names.zoneName(id),
    device,
    // A counter is a device, or a zone's events that name none. An id without a name stands for itself.
    counter: device === id ? names.zoneName(id) : device,
    node: id,
    source: id,
  });
}

/** The page that shows what is behind an alert. */
export function addressOf({ kind, subject }: Alert, site: Site): string {
  if (kind === "over_capacity") return site.href("zone", { zone: subject });
  if (
    ["device_silent", "device_offline", "counter_silent", "counter_unbalanced", "source_down"].includes(kind)
  )
    return site.href("why", { tab: "devices" });
  return site.href("why", {
    tab: ["reject_burst", "device_clock", "unknown_payload"].includes(kind) ? "rejected" : "checks",
  });
}
