import { may } from "../../access/rights";
import { DayCard } from "../../charts/DayCard";
import { ForecastCard } from "../../charts/ForecastCard";
import { longDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { PageHead } from "../../ui/layout";
import { TimeZoneNotice } from "../setup/TimeZoneNotice";
import { FirstEvent } from "./FirstEvent";
import { Headline } from "./Headline";
import { ZoneTree } from "./ZoneTree";

export function NowPage() {
  const site = useSite();
  const unused = site.live.unused.value;
  return (
    <>
      <PageHead title={t("Now")} text={longDay(site.today)} />
      {unused && may("admin") && <TimeZoneNotice />}
      {unused ? <FirstEvent /> : <Headline zoneId="" day={site.today} />}
      {!unused && (
        <div class="day-and-forecast">
          <DayCard zoneId="" day={site.today} />
          <ForecastCard zoneId="" />
        </div>
      )}
      {site.tree.size > 0 && <ZoneTree />}
    </>
  );
}
