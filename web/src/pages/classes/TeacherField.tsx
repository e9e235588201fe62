import { useId } from "preact/hooks";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Input } from "../../ui/fields";
import { teachersIn, useKeys } from "../keys/keyList";

/** Offers the teachers' keys and the names that classes have. Any other name may be typed, and get its key later. */
export function TeacherField({ label, hint, initial }: { label: string; hint?: string; initial?: string }) {
  const site = useSite();
  const listId = useId();
  const keys = (useKeys().data ?? []).filter(
    ({ role, site_id, revoked_at }) => role === "teacher" && !revoked_at && (site_id ?? site.id) === site.id,
  );
  const names = new Set([...keys.map((key) => key.name), ...teachersIn(site.settings)]);
  return (
    <>
      <Input
        label={label}
        name="teacher"
        list={listId}
        initial={initial}
        hint={hint ?? t("The name of their key. With it, they see and mark this class.")}
      />
      <datalist id={listId}>
        {[...names].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
