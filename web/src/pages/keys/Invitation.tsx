import { useEffect, useState } from "preact/hooks";
import { json } from "../../api/client";
import type { Schemas } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Copyable, LoopbackNotice } from "../../ui/Copyable";
import { Dialog } from "../../ui/Dialog";
import { QrCode } from "../../ui/QrCode";
import { Problem, Spinner } from "../../ui/states";
import { keyUrl } from "./keyList";

/** Makes one sign-in link as it opens. */
export function Invitation({ name, onClose }: { name: string; onClose: () => void }) {
  const site = useSite();
  const [{ link, error }, setState] = useState<{ link?: Schemas["Invitation"]; error?: unknown }>({});
  useEffect(() => {
    const url = keyUrl(name, "/invitations", { url: new URL(".", location.href).href });
    json<Schemas["Invitation"]>(url, { method: "POST" }).then(
      (made) => setState({ link: made }),
      (failure: unknown) => setState({ error: failure }),
    );
  }, [name]);
  return (
    <Dialog
      title={t("Invite {name}", { name })}
      text={
        link &&
        t("Scan the code, or send the link. It signs one device in, until {time}.", {
          time: site.when(link.expires_at),
        })
      }
      onClose={onClose}
    >
      {link ? (
        <>
          <div class="invitation">
            <QrCode rows={link.qr} label={t("The sign-in link, as a QR code")} />
          </div>
          <Copyable label={t("Sign-in link")} text={link.url} rows={3} />
          <LoopbackNotice />
        </>
      ) : error ? (
        <Problem error={error} />
      ) : (
        <Spinner />
      )}
    </Dialog>
  );
}
