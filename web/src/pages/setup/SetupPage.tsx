import { t } from "../../i18n/translate";
import { PageHead } from "../../ui/layout";
import { Tabs, type Tab } from "../../ui/Tabs";
import { Classes } from "./Classes";
import { Devices } from "./Devices";
import { General } from "./General";
import { LogUpload } from "./LogUpload";
import { People } from "./People";
import { TimeZoneNotice } from "./TimeZoneNotice";
import { Zones } from "./Zones";

const TABS: Tab[] = [
  { id: "site", title: "Site", View: General },
  { id: "zones", title: "Zones", View: Zones },
  { id: "devices", title: "Devices", View: Devices },
  { id: "people", title: "People", View: People },
  { id: "classes", title: "Classes", View: Classes },
  { id: "log", title: "Door log", View: LogUpload },
];

export function SetupPage() {
  return (
    <>
      <PageHead title={t("Set-up")} />
      <TimeZoneNotice />
      <Tabs label={t("Set-up")} tabs={TABS} />
    </>
  );
}
