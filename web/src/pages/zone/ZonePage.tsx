import { Download, Eraser, PencilLine, SearchCheck } from "lucide-preact";
import { useState } from "preact/hooks";
import { may } from "../../access/rights";
import { param } from "../../app/router";
import { DayCard } from "../../charts/DayCard";
import { ForecastCard } from "../../charts/ForecastCard";
import { HeatMap } from "../../charts/HeatMap";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { DayPicker, useDay } from "../../ui/DayPicker";
import { PageHead } from "../../ui/layout";
import { Headline } from "../now/Headline";
import { CorrectCount } from "./CorrectCount";
import { ClearZone } from "./corrections";
import { Dwell } from "./Dwell";
import { Export } from "./Export";
import { PeopleInside } from "./PeopleInside";
import { Rankings } from "./Rankings";

/** One zone, or with none in the address the whole site. */
export function ZonePage() {
  const site = useSite();
  const subject = { zoneId: param("zone"), day: useDay() };
  const { zoneId, day } = subject;
  const [dialog, setDialog] = useState<"correct" | "clear" | "export">();
  const isStaff = may("people");
  const close = () => setDialog(undefined);
  const above = ["", ...site.zones.pathTo(zoneId).slice(0, -1)];
  const trail = zoneId && (
    <nav class="trail" aria-label={t("Zones above")}>
      {above.map((zone) => (
        <a key={zone} href={site.href("zone", { zone, day: param("day") })}>
          {site.zoneName(zone)}
        </a>
      ))}
    </nav>
  );
  return (
    <>
      <PageHead title={site.zoneName(zoneId)} text={trail}>
        <DayPicker />
      </PageHead>
      <Headline {...subject} />
      <div class="actions toolbar">
        {isStaff && zoneId && (
          <button class="button" onClick={() => setDialog("correct")}>
            <PencilLine />
            {t("Correct the count")}
          </button>
        )}
        {isStaff && (
          <button class="button" onClick={() => setDialog("clear")}>
            <Eraser />
            {zoneId ? t("Clear the zone") : t("Clear the site")}
          </button>
        )}
        <button class="button" onClick={() => setDialog("export")}>
          <Download />
          {t("Export")}
        </button>
        {isStaff && (
          <a class="button" href={site.href("why", { zone: zoneId, day: param("day") })}>
            <SearchCheck />
            {t("Why this number")}
          </a>
        )}
      </div>
      <div class="day-and-forecast">
        <DayCard {...subject} />
        {day === site.today && <ForecastCard zoneId={zoneId} />}
      </div>
      <div class="columns">
        <div class="stack">
          {isStaff && <PeopleInside zoneId={zoneId} />}
          <Dwell {...subject} />
        </div>
        <div class="stack">
          <HeatMap zoneId={zoneId} day={day} />
          <Rankings {...subject} />
        </div>
      </div>
      {dialog === "correct" && <CorrectCount {...subject} onClose={close} />}
      {dialog === "clear" && <ClearZone {...subject} onClose={close} />}
      {dialog === "export" && <Export {...subject} onClose={close} />}
    </>
  );
}
