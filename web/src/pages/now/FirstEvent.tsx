import { Sparkles } from "lucide-preact";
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
            <a class="button primary" href={site.href("setup")}>
              {t("Set up this site")}
            </a>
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
        <pre>{`curl ${inShell(new URL(site.url("events"), location.href).href)} \\\n  -d ${inShell(event)}`}</pre>
      </Card>
    </>
  );
}
