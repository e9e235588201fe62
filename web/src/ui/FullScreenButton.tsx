import { Maximize } from "lucide-preact";
import { t } from "../i18n/translate";
import { attempt } from "./toasts";

/** Nothing where the browser has no full screen, as on an iPhone. */
export function FullScreenButton() {
  const toggle = () =>
    attempt(
      document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
    );
  return document.fullscreenEnabled ? (
    <button class="icon-button" aria-label={t("Full screen")} onClick={toggle}>
      <Maximize />
    </button>
  ) : null;
}
