// Says in words how an estimated count differs from the plain sum of the events below it.

import { useState } from "preact/hooks";
import type { CountForms, Occupancy, ZoneEstimate } from "../../api/types";
import { param, setParams } from "../../app/router";
import { likelyRange } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { useDayFigures, useGet, useIsKept, useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import { dayWindow, timeInDay } from "../../time/days";
import { Input } from "../../ui/fields";
import { Card, Figure, Row } from "../../ui/layout";
import { List, Notice, Waiting } from "../../ui/states";
import { describeFault, faultsIn, useEstimates } from "./counters";

/** The server makes up for nothing with fewer days than this. */
const FEWEST_DAYS = 3;
const FIRST_ZONES = 2;

function isEstimated({ count, low, high, counted, as_shown = count }: CountForms): boolean {
  return low < high || counted !== count || as_shown !== count;
}

/** Clearing a zone that only badges count also starts an estimate there, which has nothing to tell. */
function isWorthTelling(estimate: ZoneEstimate, site: Site): boolean {
  const live = site.occupancy(estimate.zone_id);
  return (
    estimate.days_learned > 0 ||
    faultsIn(estimate).length > 0 ||
    (!!live && (isEstimated(live) || live.count > live.identified))
  );
}

function driftOf({ missed_in, missed_out, days_learned: n }: ZoneEstimate): string {
  const share = `${number(Math.max(0.1, 100 * Math.max(missed_in, missed_out)))}%`;
  if (missed_out > 0)
    return t("About {share} of exits are missed, going by {n} days, and the count makes up for them.", {
      share,
      n,
    });
  if (missed_in > 0)
    return t("About {share} of entries are missed, going by {n} days, and the count makes up for them.", {
      share,
      n,
    });
  return n < FEWEST_DAYS
    ? t(
        "Nothing is made up for yet. That takes {least} days with enough traffic, and the zone has had {n}.",
        { least: FEWEST_DAYS, n },
      )
    : t("Over {n} days, entries and exits showed no steady difference, so nothing is made up for.", { n });
}

function Basis({ estimate }: { estimate: ZoneEstimate }) {
  const site = useSite();
  return (
    <Row
      title={site.zoneName(estimate.zone_id)}
      detail={
        <div class="basis">
          <p>{driftOf(estimate)}</p>
          <p>
            {t(
              estimate.empties
                ? "The count last settled at {last}. It next settles at {next}, when the zone should be empty, and returns to 0."
                : "The count last settled at {last}, and next settles at {next}. The zone never empties, so the count keeps a level then.",
              { last: site.when(estimate.settled_at), next: site.when(estimate.settles_at) },
            )}
          </p>
          {faultsIn(estimate).map((fault) => (
            <Notice key={`${fault.kind} ${fault.deviceId}`} tone="warn">
              {describeFault(fault, site)}
            </Notice>
          ))}
        </div>
      }
    />
  );
}

function Forms({ forms }: { forms: CountForms & { silent: boolean } }) {
  const { count, counted, identified, as_shown: shown = count } = forms;
  const range = forms.silent ? undefined : likelyRange(forms);
  const sentences = [
    range &&
      t(
        "Door counters miss people, so the count is an estimate. Its range is meant to hold the truth 9 times in 10.",
      ),
    identified > 0 &&
      t("{n} known person is counted exactly.|{n} known people are counted exactly.", { n: identified }),
    t("Entries less exits, since the count last settled or was set, come to {n}.", { n: counted }),
    shown > counted &&
      t("The live count adds {n} to that, for entries that were probably missed.", { n: shown - counted }),
    shown < counted &&
      t("The live count takes {n} off that, for exits that were probably missed.", { n: counted - shown }),
  ];
  return (
    <>
      <div class="figures">
        <Figure label={t("Best estimate")} value={number(count)} note={range} />
        <Figure label={t("Counted")} value={number(counted)} note={t("Entries less exits")} />
        {forms.as_shown !== undefined && (
          <Figure label={t("Shown then")} value={number(shown)} note={t("Before hindsight")} />
        )}
      </div>
      <p>{sentences.filter(Boolean).join(" ")}</p>
      {shown !== count && (
        <p>
          {t(
            "Hindsight has since changed the count from {shown} to {count}. When a day settles, or someone counts the room, the difference that is found is spread over the crossings before.",
            { shown, count },
          )}{" "}
          {t("The events below keep the counts that were shown at the time.")}
        </p>
      )}
    </>
  );
}

/**
 * Explains the count at the time of day in the address. Without one that is now, or a past day's busiest moment.
 * It shows nothing for a zone with plain arithmetic, or with only known people.
 */
export function Estimate({ zoneId, day }: { zoneId: string; day: string }) {
  const site = useSite();
  // Once the user is choosing times, the card stays, also for a time at which nothing was estimated.
  const [isInUse, setInUse] = useState(false);
  const estimates = useEstimates(zoneId)
    .filter((estimate) => isWorthTelling(estimate, site))
    .sort((one, other) => faultsIn(other).length - faultsIn(one).length);
  const clock = /^([01]\d|2[0-3]):[0-5]\d$/.test(param("at")) ? param("at") : "";
  const typed = clock && timeInDay(day, clock, site.settings);
  const chosen = typed && typed <= site.wallTime ? typed : undefined;
  const isNow = day >= site.today && !chosen;
  const busiest = useDayFigures(zoneId, day).data?.peak_at;
  const at = isNow ? undefined : (chosen ?? busiest);
  const isKept = useIsKept(dayWindow(day, site.settings).from);
  const past = useGet<Occupancy>(at && isKept ? "occupancy" : null, { zone_id: zoneId, at });
  const forms = isNow ? site.occupancy(zoneId) : past.data;
  if (!isNow && isKept === false) return null;
  if (!isInUse && !estimates.length && !(forms && isEstimated(forms))) return null;

  const values = { zone: site.zoneName(zoneId), time: at?.slice(11, 16) ?? "–" };
  return (
    <Card
      title={t("How this count is estimated")}
      text={t(
        isNow ? "{zone}, now." : chosen ? "{zone}, at {time}." : "{zone}, at its busiest that day: {time}.",
        values,
      )}
      actions={
        <Input
          label={t("Explain another time")}
          type="time"
          follows={clock}
          onInput={({ currentTarget }) => {
            setInUse(true);
            setParams({ at: currentTarget.value });
          }}
        />
      }
    >
      <div class={site.live.stale.value ? "columns estimate stale" : "columns estimate"}>
        <div class="stack">{forms ? <Forms forms={forms} /> : <Waiting error={past.error} />}</div>
        {estimates.length > 0 && (
          <div>
            <h3>{t("What the estimate rests on now")}</h3>
            <List of={{ data: estimates }} first={FIRST_ZONES} empty="">
              {(estimate) => <Basis key={estimate.zone_id} estimate={estimate} />}
            </List>
          </div>
        )}
      </div>
    </Card>
  );
}
