// The counters that the server finds out of order by what they see, with no setting.

import type { Schemas, ZoneEstimate } from "../../api/types";
import { t } from "../../i18n/translate";
import { useGet } from "../../site/hooks";
import type { Site } from "../../site/site";

const REFRESH_MS = 10_000;

export interface CounterFault {
  zoneId: string;
  /** Null for a zone's events that name no device. */
  deviceId: string | null;
  kind: "silent" | "unbalanced";
}

/** What each estimate at and below a zone rests on. It is empty until that has been read. */
export function useEstimates(zoneId: string): ZoneEstimate[] {
  return useGet<Schemas["ZoneEstimates"]>("estimates", { zone_id: zoneId }, REFRESH_MS).data?.estimates ?? [];
}

export function faultsIn(estimate: ZoneEstimate): CounterFault[] {
  return (["silent", "unbalanced"] as const).flatMap((kind) =>
    estimate[kind].map((deviceId) => ({ zoneId: estimate.zone_id, deviceId, kind })),
  );
}

export function describeFault({ zoneId, deviceId, kind }: CounterFault, site: Site): string {
  return t(
    kind === "silent"
      ? "The counter “{counter}” sees nobody at a time when it is always busy"
      : "The counter “{counter}” had an unusual balance of entries and exits",
    { counter: deviceId === null ? site.zoneName(zoneId) : site.deviceName(deviceId) },
  );
}
