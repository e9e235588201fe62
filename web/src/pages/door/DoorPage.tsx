import { ArrowRight, Hand, MonitorCheck, ScanBarcode, type LucideIcon } from "lucide-preact";
import { may, permitted, type Right } from "../../access/rights";
import { param, setParams } from "../../app/router";
import { t, type Message } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { PageHead } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { useDoorZone } from "./Screen";

const SCREENS: { page: string; icon: LucideIcon; title: Message; text: Message; needs: Right[] }[] = [
  {
    page: "kiosk",
    icon: ScanBarcode,
    title: "Kiosk",
    text: "People sign in and out with a badge or barcode, on any USB scanner.",
    needs: ["send"],
  },
  {
    page: "tally",
    icon: Hand,
    title: "Tally",
    text: "Count by hand with two large buttons. Several phones add up.",
    needs: ["send"],
  },
  {
    page: "sign",
    icon: MonitorCheck,
    title: "Sign",
    text: "A screen by the door that says “please enter” or “please wait”.",
    needs: ["counts"],
  },
];

export function DoorPage() {
  const site = useSite();
  const zone = useDoorZone();
  return (
    <>
      <PageHead title={t("Door")} text={t("Turn this phone, tablet or screen into part of a door.")} />
      {!may("counts") && (
        <Notice tone="info">{t("Your key can send events. It cannot see counts or names.")}</Notice>
      )}
      {site.tree.size ? (
        <div class="filters">
          <ZoneSelect
            label={t("Zone")}
            value={param("zone") || zone}
            onChange={(chosen) => setParams({ zone: chosen })}
          />
        </div>
      ) : (
        <Notice
          tone="info"
          action={may("admin") && <a href={site.href("setup", { tab: "zones" })}>{t("Add a zone")}</a>}
        >
          {t("There are no zones yet, so people are counted in one called “{zone}”.", { zone })}
        </Notice>
      )}
      <div class="cards">
        {permitted(SCREENS).map((screen) => (
          <a key={screen.page} class="card choice" href={site.href(screen.page, { zone })}>
            <span class="emblem">
              <screen.icon />
            </span>
            <h2>
              {t(screen.title)} <ArrowRight />
            </h2>
            <p class="muted">{t(screen.text)}</p>
          </a>
        ))}
      </div>
    </>
  );
}
