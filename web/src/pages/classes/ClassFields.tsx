import type { ClassSettings } from "../../api/types";
import { weekdayName } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { WEEKDAY_IDS } from "../../time/days";
import { Advanced, Check, DurationField, Input, Select, type Option } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { HoldsFrom } from "../setup/HoldsFrom";
import { datesFrom, everyText, EVIDENCE_NAMES, lastDayOf, weeksOf } from "./describe";
import { TeacherField } from "./TeacherField";

export const classIn = (values: Values) => ({
  name: values.text("name"),
  group: values.text("group"),
  zone_id: values.text("zone_id"),
  days: values.all("days"),
  start: values.text("start"),
  end: values.text("end"),
  teacher: values.text("teacher"),
  ...datesFrom(values.text("first"), values.text("last")),
  every: values.number("weeks") === 1 ? null : `${values.text("weeks")}w`,
  grace: values.duration("grace"),
  early: values.duration("early"),
  evidence: values.text("evidence"),
});

/** Without `weekly`, these are the fields of a new class. */
export function ClassFields({
  id,
  weekly,
  groups,
}: {
  id: string;
  weekly?: ClassSettings;
  groups: string[];
}) {
  const weeks = weeksOf(weekly ?? {});
  return (
    <>
      <Input label={t("Name")} name="name" initial={weekly?.name ?? id} required maxLength={80} />
      <div class="pair">
        <Select
          label={t("Group")}
          name="group"
          required
          initial={weekly?.group}
          options={groups.map((group) => [group, group])}
        />
        <ZoneSelect label={t("Zone")} name="zone_id" required initial={weekly?.zone_id} />
      </div>
      <div class="actions" role="group" aria-label={t("Weekdays")}>
        {WEEKDAY_IDS.map((day, index) => (
          <Check
            key={day}
            label={weekdayName(index)}
            name="days"
            value={day}
            initial={weekly ? weekly.days.includes(day) : index < 5}
          />
        ))}
      </div>
      <div class="pair">
        <Input label={t("Starts")} name="start" type="time" required initial={weekly?.start} />
        <Input label={t("Ends")} name="end" type="time" required initial={weekly?.end} />
      </div>
      <div class="pair">
        <Input label={t("First day")} name="first" type="date" initial={weekly?.from} />
        <Input label={t("Last day")} name="last" type="date" initial={lastDayOf(weekly ?? {})} />
      </div>
      <Select
        label={t("Repeats")}
        name="weeks"
        initial={String(weeks)}
        options={[...new Set([1, 2, 3, 4, weeks])].map((n): Option => [String(n), everyText(n)])}
        hint={t("Counted from the week of the first day.")}
      />
      <TeacherField label={t("Teacher")} initial={weekly?.teacher} />
      <Advanced>
        <DurationField label={t("Late after")} name="grace" min={0} initial={weekly?.grace ?? "5m"} />
        <DurationField
          label={t("A swipe counts from")}
          hint={t("How long before the start.")}
          name="early"
          min={0}
          initial={weekly?.early ?? "30m"}
        />
        <Select
          label={t("Attending means")}
          name="evidence"
          initial={weekly?.evidence ?? ""}
          options={[
            ["", t("Whichever suits the room’s readers")],
            ...Object.entries(EVIDENCE_NAMES).map(([evidence, name]): Option => [evidence, t(name)]),
          ]}
        />
      </Advanced>
      {weekly && <HoldsFrom />}
    </>
  );
}
