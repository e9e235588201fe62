import { ArrowLeft } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { LinkBadge } from "../../app/LinkState";
import { param } from "../../app/router";
import { t } from "../../i18n/translate";
import { randomId, stuck, waiting } from "../../offline/outbox";
import { keep, recall } from "../../offline/storage";
import { useSite } from "../../site/hooks";
import { FullScreenButton } from "../../ui/FullScreenButton";
import { useTitle } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { useWakeLock } from "../../ui/useWakeLock";

/** The zone in the address, or the first, or the one that a log without zones gets. */
export function useDoorZone(): string {
  const [first = "main"] = useSite().tree.keys();
  return param("zone") || first;
}

/** Lasts as long as the browser's storage, so that this door's events can be traced. */
export function deviceId(kind: "kiosk" | "tally"): string {
  const suffix = recall<string>("device") ?? randomId(2);
  keep("device", suffix);
  return `${kind}-${suffix}`;
}

export function Unsent() {
  const n = stuck.value ? waiting.value.length : 0;
  return (
    <p class="unsent" role="status">
      {n > 0 &&
        t(
          "{n} event is kept here until the server is back.|{n} events are kept here until the server is back.",
          { n },
        )}
    </p>
  );
}

/** The frame of a page that fills the screen. */
export function Screen({ kind, children }: { kind: string; children: ComponentChildren }) {
  const site = useSite();
  const zone = useDoorZone();
  useTitle(site.zoneName(zone));
  useWakeLock();
  // A site may have no zones but those that its events name. A sign says this in its own way.
  const { zones } = site.settings;
  const isUnknown = !kind.startsWith("sign") && Object.keys(zones).length > 0 && !Object.hasOwn(zones, zone);
  return (
    <main class={`screen ${kind}`}>
      <div class="screen-head">
        <a class="icon-button" href={site.href("door", { zone })} aria-label={t("Back")}>
          <ArrowLeft />
        </a>
        <h1 class="clip grow">{site.zoneName(zone)}</h1>
        <LinkBadge />
        <FullScreenButton />
      </div>
      {isUnknown && <Notice tone="bad">{t("The site has no zone “{zone}” in its set-up.", { zone })}</Notice>}
      {children}
    </main>
  );
}
