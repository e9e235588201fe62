import { ArrowLeft } from "lucide-preact";
import { param, route } from "../../app/router";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { FullScreenButton } from "../../ui/FullScreenButton";
import { useTitle } from "../../ui/layout";
import { QrCode } from "../../ui/QrCode";
import { Notice, Waiting } from "../../ui/states";
import { useWakeLock } from "../../ui/useWakeLock";
import { titleOf } from "./lessons";
import { useRegister } from "./registers";
import { attended } from "./statuses";
import { useCheckInCode } from "./useCheckInCode";

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** The code that pupils scan. It names nobody, since the whole room sees it. */
export function CodeScreen() {
  const site = useSite();
  const id = { class: param("class"), date: param("date") };
  const register = useRegister(id).data;
  const { rows, error } = useCheckInCode(id);
  const title = register ? titleOf(register.lesson) : t("Check in");
  const expected = register?.people.filter(({ status }) => status !== "unlisted");
  useTitle(title);
  useWakeLock();
  return (
    <main class="screen code-screen">
      <div class="screen-head">
        <a class="icon-button" href={site.href("roll-call", route.value.params)} aria-label={t("Back")}>
          <ArrowLeft />
        </a>
        <h1 class="clip grow">{title}</h1>
        <FullScreenButton />
      </div>
      {LOOPBACK.test(location.hostname) && (
        <Notice tone="warn">
          {t("Phones cannot reach {host}. Open the dashboard at the server’s address on the network.", {
            host: location.hostname,
          })}
        </Notice>
      )}
      <div class="code-stage">
        <div class="code-frame">
          {rows ? <QrCode rows={rows} label={t("The code to scan")} /> : <Waiting error={error} />}
        </div>
        <div class="code-words">
          <p class="muted">{t("Scan it with your phone’s camera.")}</p>
          <p role="status">
            {expected && (
              <>
                <strong>
                  {t("{n} of {total}", {
                    n: expected.filter(({ status }) => attended(status)).length,
                    total: expected.length,
                  })}
                </strong>{" "}
                {t("checked in")}
              </>
            )}
          </p>
        </div>
      </div>
    </main>
  );
}
