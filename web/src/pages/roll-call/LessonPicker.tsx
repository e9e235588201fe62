import { useEffect } from "preact/hooks";
import type { ClassSettings } from "../../api/types";
import { route, setParams } from "../../app/router";
import { t } from "../../i18n/translate";
import { keep, recall } from "../../offline/storage";
import { useSite } from "../../site/hooks";
import { Input, Select, type Option } from "../../ui/fields";
import { joined } from "../../ui/layout";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { classesOn, type Lesson } from "./lesson";

function paramsOf({ group, zone_id, start, end, grace }: ClassSettings) {
  return { group, zone: zone_id, start, end, grace };
}

export function LessonPicker({ lesson, day, groups }: { lesson: Lesson; day: string; groups: string[] }) {
  const site = useSite();
  const classes = classesOn(site, day);
  const chosen = classes.find(
    ([, each]) =>
      each.group === lesson.group &&
      each.zone_id === lesson.zoneId &&
      each.start === lesson.start &&
      each.end === lesson.end,
  );
  const { params } = route.value;

  // A teacher comes back to the same group and room every day.
  useEffect(() => {
    const key = `roll-call:${site.id}`;
    const last = recall<{ group?: string; zone?: string }>(key);
    if (Object.keys(params).length) keep(key, { group: params.group, zone: params.zone });
    else if (last?.group || last?.zone) setParams(last);
  }, [site, params]);
  const choose = (changes: Record<string, string>) => {
    keep(`roll-call:${site.id}`, undefined);
    setParams(changes);
  };
  const chooseClass = (id: string) => {
    const weekly = classes.find(([each]) => each === id)?.[1];
    choose(weekly ? paramsOf(weekly) : { start: "", end: "", grace: "" });
  };

  return (
    <div class="card picker">
      {classes.length > 0 && (
        <div class="whole">
          <Select
            label={t("Class")}
            value={chosen?.[0] ?? ""}
            onChange={chooseClass}
            options={[
              ["", t("Choose from the timetable")],
              ...classes.map(([id, each]): Option => [id, joined(each.start, each.name ?? id, each.group)]),
            ]}
          />
        </div>
      )}
      <Select
        label={t("Group")}
        value={lesson.group}
        onChange={(group) => choose({ group })}
        options={[["", t("Everyone")], ...groups.map((group): Option => [group, group])]}
      />
      <ZoneSelect
        label={t("Zone")}
        none={t("Whole site")}
        value={lesson.zoneId}
        onChange={(zone) => choose({ zone })}
      />
      <Input
        label={t("Starts")}
        type="time"
        value={lesson.start}
        onChange={(event) => choose({ start: event.currentTarget.value })}
      />
      <Input
        label={t("Ends")}
        type="time"
        value={lesson.end}
        disabled={!lesson.start}
        onChange={(event) => choose({ end: event.currentTarget.value })}
      />
    </div>
  );
}
