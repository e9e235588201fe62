import { may } from "../../access/rights";
import { likelyRange, shortDay } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { useDayFigures, useSite } from "../../site/hooks";
import { excessOf } from "../../ui/Fullness";
import { Figure } from "../../ui/layout";
import { Meter } from "../../ui/Meter";
import { Notice } from "../../ui/states";

/** The three numbers of a zone, or of the site. */
export function Headline({ zoneId, day }: { zoneId: string; day: string }) {
  const site = useSite();
  const live = site.occupancy(zoneId);
  const { data: figures, error, readAt } = useDayFigures(zoneId, day);
  const outdated = error
    ? figures
      ? t("As of {time}", { time: site.when(readAt) })
      : t("Could not be read")
    : undefined;
  const excess = live ? excessOf(live) : 0;
  const [isToday, date] = [day === site.today, shortDay(day)];
  const stale = site.live.stale.value;
  const unbadged = live ? live.count - live.identified : 0;
  const note = stale
    ? t("May be out of date")
    : excess > 0
      ? t("{n} over the capacity of {capacity}", { n: excess, capacity: live!.capacity! })
      : live?.capacity != null
        ? t("of {n} place|of {n} places", { n: live.capacity })
        : unbadged > 0 && live?.identified
          ? t("{n} without a badge", { n: unbadged })
          : figures?.peak && isToday && !outdated
            ? t("Busiest at {time}, with {n}", { time: site.when(figures.peak_at), n: figures.peak })
            : undefined;
  return (
    <>
      {live?.silent && (
        <Notice
          tone="warn"
          action={may("people") && <a href={site.href("why", { tab: "devices" })}>{t("See devices")}</a>}
        >
          {t("A device has gone silent, so this count may be wrong.")}
        </Notice>
      )}
      <div class={stale ? "headline stale" : "headline"}>
        <Figure
          kind={excess > 0 ? "hero over" : "hero"}
          label={t("Inside now")}
          value={number(live?.count)}
          // The range allows for a counter's usual mistakes, and not for one that has stopped.
          beside={live && !live.silent ? likelyRange(live) : undefined}
          note={note}
        >
          {live?.capacity != null && <Meter value={live.count} of={live.capacity} />}
        </Figure>
        <Figure
          label={isToday ? t("Footfall today") : t("Footfall on {date}", { date })}
          value={number(figures?.footfall)}
          kind={outdated && "stale"}
          note={outdated ?? t("Every arrival counts")}
        />
        <Figure
          label={isToday ? t("Different people today") : t("Different people on {date}", { date })}
          value={(figures?.estimated && figures.unique !== null ? "≈" : "") + number(figures?.unique)}
          kind={outdated && "stale"}
          note={outdated ?? t("Known people, once")}
        />
      </div>
    </>
  );
}
