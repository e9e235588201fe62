import { useState } from "preact/hooks";
import { hasCode } from "../../api/client";
import type { Settings } from "../../api/types";
import { param } from "../../app/router";
import { duration, shortDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { now } from "../../time/clock";
import { wallTime } from "../../time/days";
import { secondsIn } from "../../time/durations";
import { FormDialog } from "../../ui/Dialog";
import { Select, type Option } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { Card } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { toast } from "../../ui/toasts";
import { changesIn } from "../setup/changes";
import { ClockDoubt } from "../why/ServerClock";

const CHOICES = ["1d", "7d", "30d", "90d", "180d", "365d", "730d", "1825d", "forever"];

function lengthOf(retention: string): string {
  if (retention === "forever") return t("Forever");
  const days = secondsIn(retention) / 86_400;
  if (days % 365 === 0) return t("{n} year|{n} years", { n: days / 365 });
  return Number.isInteger(days) ? t("{n} day|{n} days", { n: days }) : duration(secondsIn(retention));
}

export function RetentionNotice() {
  const site = useSite();
  if (site.settings.retention) return null;
  return (
    <Notice
      tone="info"
      action={
        param("tab") !== "privacy" && (
          <a class="button" href={site.href("setup", { tab: "privacy" })}>
            {t("Choose how long")}
          </a>
        )
      }
    >
      {t("How long should events be kept? They say who was where, and until you choose, none is deleted.")}
    </Notice>
  );
}

/** The limits that were changed in the form. */
type Limits = Pick<Settings, "retention" | "attendance_retention">;

function optionsWith(limit = "forever"): Option[] {
  return [...new Set([...CHOICES, limit])].map((each) => [each, lengthOf(each)]);
}

interface Asked {
  limits: Limits;
  /** How many events would go. With none, it is lessons that would. */
  events: number;
}

function DeletionDialog({
  limits,
  events,
  onYes,
  onClose,
}: Asked & { onYes: () => Promise<void>; onClose: () => void }) {
  const site = useSite();
  const { retention = "", attendance_retention: ofLessons = "" } = limits;
  const before = (limit: string) => now() - 1000 * secondsIn(limit);
  return (
    <FormDialog
      title={
        events
          ? t("Keep events for {length}?", { length: lengthOf(retention) })
          : t("Keep registers for {length}?", { length: lengthOf(ofLessons) })
      }
      submit={
        events ? t("Delete {n} event|Delete {n} events", { n: events }) : t("Delete the older registers")
      }
      danger
      onSubmit={onYes}
      onClose={onClose}
    >
      {events > 0 && (
        <>
          <Notice tone="bad">
            {t(
              "{n} event from before {time} is deleted for good, and later ones as they get that old.|{n} events from before {time} are deleted for good, and later ones as they get that old.",
              { n: events, time: site.when(before(retention)) },
            )}
          </Notice>
          <p>
            {t(
              "Who was where on those days goes with them, as do their excuses and musters. Export what you need first. The results of lessons, and figures by hour and by day, stay.",
            )}
          </p>
        </>
      )}
      {secondsIn(ofLessons) > 0 && (
        <Notice tone="bad">
          {t(
            "The marks and results of lessons before {day} are deleted for good. Export what you need from Term first.",
            { day: shortDay(wallTime(before(ofLessons), site.settings.timezone), true) },
          )}
        </Notice>
      )}
    </FormDialog>
  );
}

export function Retention() {
  const site = useSite();
  const { retention, attendance_retention } = site.settings;
  const keptFrom = site.live.keptFrom.value;
  const [asked, setAsked] = useState<Asked>();
  const [answered, setAnswered] = useState(0);
  const save = async (limits: Limits, confirm = false) => {
    if (Object.keys(limits).length) await site.patch(limits, { confirm });
    toast({ text: t("Saved.") });
  };
  const choose = async (values: Values) => {
    const limits = changesIn(values, (held) => ({
      retention: held.text("retention"),
      attendance_retention: held.text("attendance_retention"),
    }));
    try {
      await save(limits);
    } catch (error) {
      if (!hasCode(error, "would_delete")) throw error;
      setAsked({ limits, events: error.problem.events ?? 0 });
    }
  };
  // The fields then go back to the limits that are in force.
  const close = () => {
    setAsked(undefined);
    setAnswered(answered + 1);
  };
  return (
    <Card
      title={t("How long events are kept")}
      text={t("Older events are deleted. Figures by hour and by day, which name nobody, stay.")}
    >
      <Form source={[retention, attendance_retention, answered]} submit={t("Save")} onSubmit={choose}>
        <Select
          label={t("Keep events for")}
          name="retention"
          initial={retention}
          options={retention ? optionsWith(retention) : [["", t("Not chosen yet")], ...optionsWith()]}
          hint={
            keptFrom ? t("Events before {time} have been deleted.", { time: site.when(keptFrom) }) : undefined
          }
        />
        <Select
          label={t("Keep registers for")}
          name="attendance_retention"
          initial={attendance_retention ?? "forever"}
          options={optionsWith(attendance_retention)}
          hint={t("The marks and results of lessons, which outlast the swipes that they came from.")}
        />
      </Form>
      {[retention, attendance_retention].some((limit) => limit && limit !== "forever") && <ClockDoubt />}
      {asked && <DeletionDialog {...asked} onYes={() => save(asked.limits, true)} onClose={close} />}
    </Card>
  );
}
