import { LogOut } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n/translate";
import { FormDialog } from "../ui/Dialog";
import { Notice } from "../ui/states";
import { countUnsent } from "./forget";
import { ROLE_NAMES, session } from "./rights";
import { signOut } from "./session";

function SignOutDialog({ onClose }: { onClose: () => void }) {
  const [n, setUnsent] = useState(countUnsent);
  useEffect(() => {
    const timer = setInterval(() => setUnsent(countUnsent()), 500);
    return () => clearInterval(timer);
  }, []);
  return (
    <FormDialog
      title={t("Sign out of this device")}
      text={t("Its lists of people are removed. To come back, you need a key or a new link.")}
      submit={n ? t("Sign out and lose them") : t("Sign out now")}
      danger={n > 0}
      onSubmit={signOut}
      onClose={onClose}
    >
      {n > 0 && (
        <Notice tone="bad">
          {t(
            "{n} mark has not reached the server, and would be lost.|{n} marks have not reached the server, and would be lost.",
            { n },
          )}
        </Notice>
      )}
    </FormDialog>
  );
}

/** Who is signed in. A server without keys has nobody. */
export function Account() {
  const [leaving, setLeaving] = useState(false);
  const held = session.value;
  if (!held?.locked) return null;
  return (
    <div class="account" role="group" aria-label={t("Signed in")}>
      <div class="grow">
        <div class="row-title clip">{held.name}</div>
        <div class="muted small">{t(ROLE_NAMES[held.role])}</div>
      </div>
      <button
        class="icon-button"
        title={t("Sign out of this device")}
        aria-label={t("Sign out of this device")}
        onClick={() => setLeaving(true)}
      >
        <LogOut />
      </button>
      {leaving && <SignOutDialog onClose={() => setLeaving(false)} />}
    </div>
  );
}
