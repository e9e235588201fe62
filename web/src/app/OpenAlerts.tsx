import { BellRing } from "lucide-preact";
import { may } from "../access/rights";
import type { Alert } from "../api/types";
import { t } from "../i18n/translate";
import { addressOf, meaningOf } from "../pages/why/alerts";
import { useGet, useSite } from "../site/hooks";
import { Notice } from "../ui/states";

const REFRESH_MS = 5000;
const MOST_LINES = 3;

export function useOpenAlerts(): Alert[] {
  const params = { open: true, limit: 1000 };
  return useGet<{ alerts: Alert[] }>(may("people") ? "alerts" : null, params, REFRESH_MS).data?.alerts ?? [];
}

export function AlertBadge({ alerts }: { alerts: Alert[] }) {
  const site = useSite();
  return alerts.length ? (
    <a class="alert-badge bad" href={site.href("why", { tab: "checks" })}>
      <BellRing />
      {t("{n} alert|{n} alerts", { n: alerts.length })}
    </a>
  ) : null;
}

export function AlertNotice({ alerts }: { alerts: Alert[] }) {
  const site = useSite();
  return alerts.length ? (
    <Notice tone="warn">
      <div class="open-alerts">
        {alerts.slice(0, MOST_LINES).map((alert) => (
          <p key={alert.id}>
            <a href={addressOf(alert, site)}>{meaningOf(alert, site)}</a>
            <time dateTime={alert.raised_at}>{site.when(alert.raised_at)}</time>
          </p>
        ))}
      </div>
    </Notice>
  ) : null;
}
