import { CircleX, LogIn, LogOut, ScanBarcode } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { param, setParams } from "../../app/router";
import { t } from "../../i18n/translate";
import { bounced } from "../../offline/outbox";
import { useRoster, useSite } from "../../site/hooks";
import { Segments } from "../../ui/Segments";
import { causeOf } from "../why/causes";
import { Screen, Unsent, useDoorZone } from "./Screen";
import { Swipes, type Mode, type Swipe } from "./swipes";

const GREETING_MS = 4000;

function Greeting({ swipe, refusal }: { swipe?: Swipe; refusal?: string }) {
  const [tone, Icon, title, text] = !swipe
    ? ["idle", ScanBarcode, t("Scan your badge"), ""]
    : refusal
      ? ["refused", CircleX, t("Not accepted"), causeOf(refusal)]
      : swipe.direction === "in"
        ? ["in", LogIn, t("Welcome"), swipe.name ?? swipe.code]
        : ["out", LogOut, t("Goodbye"), swipe.name ?? swipe.code];
  return (
    <div class={`greeting ${tone}`} role="status">
      <span class="emblem">
        <Icon />
      </span>
      <strong>{title}</strong>
      <span>{text}</span>
    </div>
  );
}

function Inside({ zoneId }: { zoneId: string }) {
  const count = useSite().occupancy(zoneId)?.count;
  return (
    <p class="muted">
      {count !== undefined && t("{n} person is inside now.|{n} people are inside now.", { n: count })}
    </p>
  );
}

/** A USB scanner is a keyboard that types a code and then Enter, or Tab. */
export function Kiosk() {
  const site = useSite();
  const zoneId = useDoorZone();
  const roster = useRoster().data;
  const mode = (["in", "out"] as const).find((each) => each === param("mode")) ?? "auto";
  const swipes = useMemo(() => new Swipes(site, zoneId), [site, zoneId]);
  const [swipe, setSwipe] = useState<Swipe>();
  const input = useRef<HTMLInputElement>(null);

  useEffect(() => {
    // Wherever a stray tap has left the focus, the next code starts in the field.
    const catchKey = (event: KeyboardEvent) => /^\S$/.test(event.key) && input.current?.focus();
    input.current?.focus();
    addEventListener("keydown", catchKey, true);
    return () => removeEventListener("keydown", catchKey, true);
  }, []);
  useEffect(() => {
    const timer = setTimeout(() => setSwipe(undefined), GREETING_MS);
    return () => clearTimeout(timer);
  }, [swipe]);

  const submit = (event: Event) => {
    const field = input.current!;
    const code = field.value.trim().normalize();
    if (code || event.type === "submit") event.preventDefault();
    field.value = "";
    if (code) void swipes.take(code, mode, roster).then((taken) => setSwipe({ ...taken }));
  };
  const refused = bounced.value;
  const isRefused = swipe && refused?.event.card_id === swipe.code && refused.at >= swipe.at;
  return (
    <Screen kind="kiosk">
      <div class="stage">
        <Greeting swipe={swipe} refusal={isRefused ? refused.code : undefined} />
        <form onSubmit={submit}>
          <input
            ref={input}
            aria-label={t("Badge or barcode")}
            placeholder={t("or type its number")}
            maxLength={80}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            enterkeyhint="send"
            onKeyDown={(event) => event.key === "Tab" && submit(event)}
          />
        </form>
        <Unsent />
      </div>
      <div class="screen-foot">
        <Segments<Mode>
          label={t("A scan means")}
          value={mode}
          onChange={(chosen) => setParams({ mode: chosen })}
          options={[
            { value: "auto", label: t("In or out") },
            { value: "in", label: t("In") },
            { value: "out", label: t("Out") },
          ]}
        />
        <Inside zoneId={zoneId} />
      </div>
    </Screen>
  );
}
