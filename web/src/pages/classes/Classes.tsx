import { UserRoundCog } from "lucide-preact";
import { useState } from "preact/hooks";
import { byText } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { groupsOf, useRoster, useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import type { Values } from "../../ui/Form";
import { joined } from "../../ui/layout";
import { ownTeachersIn } from "../keys/keyList";
import { changesIn } from "../setup/changes";
import { Entries, type Entry } from "../setup/entries";
import { HoldsFrom } from "../setup/HoldsFrom";
import { ClassFields, classIn } from "./ClassFields";
import { detailOf, weekdaysOf } from "./describe";
import { SubstituteDialog } from "./Substitute";
import { TimetableUpload } from "./TimetableUpload";

/** By name, group and time, with the classes that have ended last. */
function entriesOf(site: Site): Entry[] {
  const today = site.date;
  return Object.entries(site.settings.classes)
    .map(([id, weekly]) => {
      const [name, hasEnded] = [weekly.name ?? id, weekly.until !== undefined && weekly.until <= today];
      return {
        id,
        name,
        detail: joined(hasEnded && t("ended"), detailOf(weekly, site)),
        order: [+hasEnded, name, weekly.group, weekdaysOf(weekly)[0], weekly.start].join(" "),
      };
    })
    .sort(byText((entry) => entry.order));
}

export function Classes() {
  const site = useSite();
  const groups = groupsOf(useRoster().data);
  const [handing, setHanding] = useState<{ classId?: string }>();
  const patch = (id: string, weekly: object | null, values: Values, confirm: boolean) =>
    site.patch({ classes: { [id]: weekly } }, { from: values.text("since"), confirm });
  const save = (id: string, values: Values, isNew: boolean, confirm: boolean) => {
    const weekly = classIn(values);
    if (weekly.every && !weekly.from) throw new Error(t("A class that skips weeks needs a first day."));
    return patch(id, isNew ? weekly : changesIn(values, classIn, site.settings.classes[id]), values, confirm);
  };
  return (
    <>
      <TimetableUpload />
      <Entries
        title={t("Classes")}
        text={t("The timetable: a class for each time at which a subject meets. Add people and zones first.")}
        add={t("Add a class")}
        actions={
          ownTeachersIn(site.settings).length > 0 && (
            <button class="button" onClick={() => setHanding({})}>
              <UserRoundCog />
              {t("Substitute")}
            </button>
          )
        }
        entries={entriesOf(site)}
        fields={(id) => <ClassFields id={id} weekly={site.settings.classes[id]} groups={groups} />}
        removalFields={<HoldsFrom />}
        question={() => ({
          code: "no_weekday",
          title: t("Save a class with no weekday?"),
          text: t("It has no lessons until you tick a day."),
          yes: t("Save it anyway"),
        })}
        readIds={async () => Object.keys((await site.reread()).classes)}
        onSave={save}
        onRemove={(id, values, confirm) => patch(id, null, values, confirm)}
        extra={({ id, name }) => (
          <button
            class="icon-button"
            title={t("Hand to a substitute")}
            aria-label={t("Hand {name} to a substitute", { name })}
            onClick={() => setHanding({ classId: id })}
          >
            <UserRoundCog />
          </button>
        )}
      />
      {handing && <SubstituteDialog {...handing} onClose={() => setHanding(undefined)} />}
    </>
  );
}
