import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { wallTime } from "../../time/days";
import { Notice } from "../../ui/states";
import { attempt } from "../../ui/toasts";

const HALF_A_YEAR_MS = 182 * 86_400_000;

export function deviceTimeZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

export function TimeZoneNotice() {
  const site = useSite();
  const [own, theirs] = [deviceTimeZone(), site.settings.timezone];
  // By the clocks, in both seasons, since one zone may have several names.
  if (
    [Date.now(), Date.now() + HALF_A_YEAR_MS].every((time) => wallTime(time, own) === wallTime(time, theirs))
  )
    return null;
  return (
    <Notice
      tone="warn"
      action={
        <button class="button" onClick={() => attempt(site.patch({ timezone: own }), t("Saved."))}>
          {t("Use {zone}", { zone: own })}
        </button>
      }
    >
      {t("This site keeps {site} time, and this device is on {device}. All times here are the site’s.", {
        site: theirs,
        device: own,
      })}
    </Notice>
  );
}
