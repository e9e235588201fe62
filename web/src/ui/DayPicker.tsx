import { ChevronLeft, ChevronRight } from "lucide-preact";
import { param, setParams } from "../app/router";
import { t } from "../i18n/translate";
import { useSite } from "../site/hooks";
import { addDays, isDay } from "../time/days";

/** The day in the address. With none it is today, and stays so past midnight. */
export function useDay(today?: string): string {
  const site = useSite();
  return isDay(param("day")) ? param("day") : (today ?? site.today);
}

/** `today` replaces the site's, which starts with its first period. `future` allows the days after it. */
export function DayPicker(props: { today?: string; future?: boolean }) {
  const site = useSite();
  const { today = site.today, future } = props;
  const day = useDay(today);
  const choose = (chosen: string) =>
    isDay(chosen) && setParams({ day: chosen === today || (chosen > today && !future) ? "" : chosen });
  return (
    <div class="day-picker">
      <button
        type="button"
        class="icon-button"
        aria-label={t("Day before")}
        onClick={() => choose(addDays(day, -1))}
      >
        <ChevronLeft />
      </button>
      {/* Not `value`, which a live update would write back over a date that is half typed. */}
      <input
        type="date"
        aria-label={t("Day")}
        max={future ? undefined : today}
        onChange={(event) => choose(event.currentTarget.value)}
        ref={(input) => {
          if (input && input !== document.activeElement && input.value !== day) input.value = day;
        }}
      />
      <button
        type="button"
        class="icon-button"
        aria-label={t("Day after")}
        disabled={!future && day >= today}
        onClick={() => choose(addDays(day, 1))}
      >
        <ChevronRight />
      </button>
    </div>
  );
}
