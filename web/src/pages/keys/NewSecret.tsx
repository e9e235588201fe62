import { signal } from "@preact/signals";
import type { Schemas } from "../../api/types";
import { t } from "../../i18n/translate";
import { Copyable } from "../../ui/Copyable";
import { Dialog } from "../../ui/Dialog";
import { Notice } from "../../ui/states";

/** The key that was just added, for as long as it is on the screen. */
export const newSecret = signal<(Schemas["NewKey"] & { isFirst: boolean }) | undefined>(undefined);

/** It stands outside every page, since the first key ends the session that those belong to. */
export function NewSecret() {
  const shown = newSecret.value;
  if (!shown) return null;
  const close = () => (newSecret.value = undefined);
  return (
    <Dialog
      title={t("The key “{name}”", { name: shown.name })}
      text={
        shown.isFirst
          ? t("The server is locked now. Keep this key somewhere safe, to sign in with it again.")
          : t("A device or a program needs this. A person does not: Invite signs their phone in.")
      }
      onClose={close}
    >
      <Copyable label={t("Key")} text={shown.key} rows={2} />
      <Notice tone="warn">{t("It is shown only this once.")}</Notice>
      <button class="button primary" onClick={close}>
        {t("Done")}
      </button>
    </Dialog>
  );
}
