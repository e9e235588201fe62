import { useState } from "preact/hooks";
import { json, refreshAll } from "../../api/client";
import type { Key } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { Check } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { Notice } from "../../ui/states";
import { toast } from "../../ui/toasts";
import { teachersIn } from "./keyList";

/** Offers keys for the teachers whom classes name. Their secrets are never shown, since teachers are invited. */
export function KeylessTeachers({ keys }: { keys: Key[] }) {
  const site = useSite();
  const [isOpen, setOpen] = useState(false);
  const taken = new Set(keys.map((key) => key.name.toLowerCase()));
  const names = teachersIn(site.settings, site.date).filter((name) => !taken.has(name.toLowerCase()));
  const add = async (values: Values) => {
    const chosen = values.all("teacher");
    try {
      for (const name of chosen)
        await json("v1/keys", { method: "POST", body: { name, role: "teacher", site_id: site.id } });
    } finally {
      refreshAll();
    }
    toast({ text: t("{n} key is added.|{n} keys are added.", { n: chosen.length }) });
  };
  return (
    <>
      {names.length > 0 && (
        <Notice
          tone="info"
          action={
            <button class="button" onClick={() => setOpen(true)}>
              {t("Add their keys")}
            </button>
          }
        >
          {t("{n} teacher in the timetable has no key.|{n} teachers in the timetable have no key.", {
            n: names.length,
          })}
        </Notice>
      )}
      {isOpen && (
        <FormDialog
          title={t("Add their keys")}
          text={t("Each gets a teacher’s key for this site. Invite then signs their phone in.")}
          submit={t("Add")}
          onSubmit={add}
          onClose={() => setOpen(false)}
        >
          <div class="name-checks">
            {names.map((name) => (
              <Check key={name} label={name} name="teacher" value={name} initial />
            ))}
          </div>
        </FormDialog>
      )}
    </>
  );
}
