import { CircleArrowRight, CircleHelp, Hand } from "lucide-preact";
import { t } from "../../i18n/translate";
import { useOutlook } from "../../site/forecast";
import { useSite } from "../../site/hooks";
import { Meter } from "../../ui/Meter";
import { Count } from "./Count";
import { Screen, useDoorZone } from "./Screen";

export function Sign() {
  const site = useSite();
  const zoneId = useDoorZone();
  const zone = site.occupancy(zoneId);
  const isSetUp = site.zones.settingsOf(zoneId) !== undefined;
  const { change } = useOutlook(isSetUp ? zoneId : null);

  // Events keep a deleted zone among the live counts, so only the settings tell that it is gone.
  if (!isSetUp) {
    return (
      <Screen kind="sign unsure">
        <div class="stage">
          {zone && site.tree.has(zoneId) && !site.live.stale.value && <Count count={zone.count} />}
          <p class="verdict" role="status">
            <CircleHelp />
            {t("This zone is not set up")}
          </p>
          <p class="lead">{t("The site has no zone “{zone}” in its set-up.", { zone: zoneId })}</p>
        </div>
      </Screen>
    );
  }
  // A sign that guesses is worse than none.
  if (!zone || zone.silent || site.live.stale.value) {
    return (
      <Screen kind="sign unsure">
        <div class="stage">
          <p class="verdict" role="status">
            <CircleHelp />
            {t("No count just now")}
          </p>
        </div>
      </Screen>
    );
  }
  // As for `admit`: a room with places left is no use in a building that has none.
  const full = site.zones.pathTo(zoneId).findLast((id) => {
    const { count, capacity } = site.occupancy(id)!;
    return capacity !== null && count >= capacity;
  });
  return (
    <Screen kind={full ? "sign wait" : "sign enter"}>
      <div class={change ? "stage with-outlook" : "stage"}>
        <Count count={zone.count} capacity={zone.capacity} />
        {zone.capacity !== null && <Meter value={zone.count} of={zone.capacity} />}
        <p class="verdict" role="status">
          {full ? <Hand /> : <CircleArrowRight />}
          {full ? t("Please wait") : t("Please enter")}
        </p>
        {full && full !== zoneId && <p class="lead">{t("{zone} is full.", { zone: site.zoneName(full) })}</p>}
        {change && <p class="lead">{change}</p>}
      </div>
    </Screen>
  );
}
