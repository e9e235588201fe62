import { Sparkles } from "lucide-preact";
import { may, session } from "../../access/rights";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Card } from "../../ui/layout";
import { Empty } from "../../ui/states";

const inShell = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** What a site shows until it has had an event. */
export function FirstEvent() {
  const site = useSite();
  const [zone_id = "lobby"] = site.tree.keys();
  const event = JSON.stringify({ person_id: "ann", zone_id, direction: "in" });
  const locked = session.value?.locked;
  const command = [
    `curl ${inShell(new URL(site.url("events"), location.href).href)}`,
    ...(locked ? ["-H 'Authorization: Bearer KEY'"] : []),
    `-d ${inShell(event)}`,
  ];
  if (!may("send")) {
    return (
      <div class="card">
        <Empty icon={Sparkles} title={t("Nobody has been counted yet")} />
      </div>
    );
  }
  return (
    <>
      <div class="card">
        <Empty
          icon={Sparkles}
          title={t("Nobody has been counted yet")}
          text={t(
            "Say what kind of place this is, then count with a phone, a scanner or the doors that you already have.",
          )}
        >
          <div class="actions">
            {may("admin") && (
              <a class="button primary" href={site.href("setup")}>
                {t("Set up this site")}
              </a>
            )}
            <a class="button" href={site.href("door")}>
              {t("Count at the door")}
            </a>
            <a class="button" href={site.href("setup", { tab: "log" })}>
              {t("Upload a door log")}
            </a>
          </div>
        </Empty>
      </div>
      <Card
        title={t("Send the first event")}
        text={t("Any program or device can. Run this in a terminal, and watch this page.")}
      >
        <pre>{command.join(" \\\n  ")}</pre>
        {locked && <p class="muted small">{t("Put a key that may send events in place of KEY.")}</p>}
      </Card>
    </>
  );
}
