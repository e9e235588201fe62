import { useState } from "preact/hooks";
import { ROLE_NAMES, session } from "../../access/rights";
import { signIn } from "../../access/session";
import { change, json } from "../../api/client";
import type { Role, Schemas } from "../../api/types";
import { t, type Message } from "../../i18n/translate";
import { useGet, useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { Choice, Input, Select, type Option } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { attempt } from "../../ui/toasts";
import { newSecret } from "./NewSecret";

const ROLES: [Role, Message][] = [
  ["teacher", "Sees and marks the classes that name this key, and runs musters."],
  ["staff", "Sees every person, register and excuse, and changes no settings."],
  ["admin", "May do everything, and manages keys."],
  ["counts", "Sees numbers, and never a name. For signs and screens."],
  ["ingest", "For readers, counters and kiosks."],
];

const NameField = () => <Input label={t("Name")} name="name" required maxLength={80} />;

export function AddKey({ onClose }: { onClose: () => void }) {
  const site = useSite();
  const [role, setRole] = useState("teacher");
  const isForAllSites = !session.value?.site_id;
  const sites = useGet<Schemas["Sites"]>(isForAllSites ? "/sites" : null).data?.sites ?? [];
  const others = sites.filter(({ site_id }) => site_id !== site.id);
  const save = async (values: Values) => {
    const key = { name: values.text("name"), role, site_id: values.text("site_id") ?? undefined };
    const added = await change<Schemas["NewKey"]>("POST", "v1/keys", key);
    // This dialog gives the focus back as it closes, which it cannot do once another is open.
    setTimeout(() => (newSecret.value = { ...added, isFirst: false }));
  };
  return (
    <FormDialog title={t("Add a key")} submit={t("Add")} onSubmit={save} onClose={onClose}>
      <NameField />
      <Choice
        label={t("Role")}
        value={role}
        onChange={setRole}
        options={ROLES.map(([each, hint]) => [each, t(ROLE_NAMES[each]), t(hint)])}
      />
      {isForAllSites && (
        <Select
          label={t("Site")}
          name="site_id"
          options={[
            [site.id, site.name],
            ...others.map(({ site_id, name }): Option => [site_id, name ?? site_id]),
            ["", t("All sites")],
          ]}
        />
      )}
    </FormDialog>
  );
}

export function AddFirstKey({ onClose }: { onClose: () => void }) {
  const save = async (values: Values) => {
    // Not as a `change`, after which the page would read everything again before it is signed in.
    const added = await json<Schemas["NewKey"]>("v1/keys", {
      method: "POST",
      body: { name: values.text("name"), role: "admin" },
    });
    newSecret.value = { ...added, isFirst: true };
    attempt(signIn(added.key, t("This key is not known. It may have been revoked.")));
  };
  return (
    <FormDialog
      title={t("Add the first key")}
      text={t(
        "It is yours: an administrator’s, for all sites. This browser is signed in with it. From then on every other browser, reader and program needs a key too, and the server cannot be opened again.",
      )}
      submit={t("Add it and lock the server")}
      onSubmit={save}
      onClose={onClose}
    >
      <NameField />
    </FormDialog>
  );
}
