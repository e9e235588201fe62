import { useState } from "preact/hooks";
import type { ClassSettings } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { Input, Select, type Option } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { joined } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { toast } from "../../ui/toasts";
import { ownTeachersIn } from "../keys/keyList";
import { datesFrom, lastDayOf, substituteOf } from "./describe";
import { TeacherField } from "./TeacherField";

/** Hands a class, or all of one teacher's, to a substitute. Without `classId` only the latter is offered. */
export function SubstituteDialog({ classId, onClose }: { classId?: string; onClose: () => void }) {
  const site = useSite();
  const [weekly] = useState(site.settings.classes[classId ?? ""]);
  const teachers = classId ? [weekly?.teacher ?? []].flat() : ownTeachersIn(site.settings);
  /** Whose classes are meant, or "" for the one class. */
  const [absentee, setAbsentee] = useState(classId ? "" : teachers[0]!);
  const chosenIn = (classes: Record<string, ClassSettings>) =>
    Object.entries(classes).filter(([id, each]) => (absentee ? each.teacher === absentee : id === classId));
  const running = chosenIn(site.settings.classes).filter(([, each]) => substituteOf(each, site));
  const present = substituteOf(weekly, site);

  const save = async (values: Values) => {
    const teacher = values.text("teacher");
    const substitute = teacher && { teacher, ...datesFrom(values.text("first"), values.text("last")) };
    const ids = chosenIn((await site.reread()).classes).map(([id]) => id);
    await site.patch({ classes: Object.fromEntries(ids.map((id) => [id, { substitute }])) });
    const n = ids.length;
    toast({
      text: teacher
        ? t("{n} class is handed to {name}.|{n} classes are handed to {name}.", { n, name: teacher })
        : t("{n} class has no substitute now.|{n} classes have no substitute now.", { n }),
    });
  };
  const one: Option[] = classId ? [["", joined(weekly?.name ?? classId, weekly?.group)]] : [];
  return (
    <FormDialog
      title={t("Hand to a substitute")}
      text={t("On these days the substitute sees and marks the lessons, beside their own teacher.")}
      submit={t("Save")}
      onSubmit={save}
      onClose={onClose}
    >
      <Select
        label={t("Classes")}
        value={absentee}
        onChange={setAbsentee}
        options={[...one, ...teachers.map((name): Option => [name, t("All classes of {name}", { name })])]}
      />
      {absentee && running.length > 0 && (
        <Notice tone="info">
          {t(
            "{n} of them has a substitute already, whom this replaces.|{n} of them have a substitute already, whom this replaces.",
            { n: running.length },
          )}
        </Notice>
      )}
      <TeacherField
        label={t("Substitute")}
        initial={present?.teacher}
        hint={t("The name of their key. Leave it empty to take the classes back.")}
      />
      <div class="pair">
        <Input label={t("First day")} name="first" type="date" initial={present ? present.from : site.date} />
        <Input label={t("Last day")} name="last" type="date" initial={lastDayOf(present ?? {})} />
      </div>
    </FormDialog>
  );
}
