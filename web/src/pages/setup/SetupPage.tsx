import { may } from "../../access/rights";
import { t } from "../../i18n/translate";
import { PageHead } from "../../ui/layout";
import { Tabs, type Tab } from "../../ui/Tabs";
import { Classes } from "../classes/Classes";
import { Keys } from "../keys/Keys";
import { People } from "../people/People";
import { Audit } from "../privacy/Audit";
import { Privacy } from "../privacy/Privacy";
import { RetentionNotice } from "../privacy/Retention";
import { Alerts } from "./Alerts";
import { Devices } from "./Devices";
import { General } from "./General";
import { LogUpload } from "./LogUpload";
import { TimeZoneNotice } from "./TimeZoneNotice";
import { Zones } from "./Zones";

const TABS: Tab[] = [
  { id: "site", title: "Site", View: General, needs: ["admin"] },
  { id: "zones", title: "Zones", View: Zones, needs: ["admin"] },
  { id: "devices", title: "Devices", View: Devices, needs: ["admin"] },
  { id: "people", title: "People", View: People, needs: ["admin"] },
  { id: "classes", title: "Classes", View: Classes, needs: ["admin"] },
  { id: "keys", title: "Keys", View: Keys, needs: ["admin"] },
  { id: "log", title: "Door log", View: LogUpload },
  { id: "alerts", title: "Alerts", View: Alerts, needs: ["admin"] },
  { id: "privacy", title: "Privacy", View: Privacy, needs: ["admin"] },
  { id: "audit", title: "Audit log", View: Audit, needs: ["admin"] },
];

export function SetupPage() {
  return (
    <>
      <PageHead title={t("Set-up")} />
      {may("admin") && <TimeZoneNotice />}
      {may("admin") && <RetentionNotice />}
      <Tabs label={t("Set-up")} tabs={TABS} />
    </>
  );
}
