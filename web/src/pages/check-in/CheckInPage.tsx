// What a pupil's phone opens when it scans a lesson's code. It needs no key: a cookie tells whose phone it is.

import { Check, CircleAlert, Clock, ScanLine, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { explain, hasCode, isFinal, json, siteUrl } from "../../api/client";
import type { Schemas } from "../../api/types";
import { Appearance } from "../../app/Appearance";
import { param, route, setParams } from "../../app/router";
import { t } from "../../i18n/translate";
import { Input } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { joined, useTitle, type Tone } from "../../ui/layout";
import { Spinner } from "../../ui/states";

type Reply = Schemas["CheckIn"];

/** One scan. With neither a reply nor an error, it is on its way. */
interface Scan {
  code: string;
  reply?: Reply;
  error?: unknown;
}

/** After these, another id would not help. */
const ENDS_THE_SCAN = ["code_expired", "bad_token", "phone_taken", "lesson_cancelled"];

function post(body: Schemas["CheckInInput"]): Promise<Reply> {
  return json(siteUrl(route.peek().siteId, "check-ins"), { method: "POST", body, timeoutMs: 10_000 });
}

interface OutcomeProps {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  children: ComponentChildren;
}

function Outcome({ icon: Icon, tone, title, children }: OutcomeProps) {
  return (
    <div class={`outcome ${tone}`}>
      <span class="emblem">
        <Icon />
      </span>
      <h1>{title}</h1>
      {children}
    </div>
  );
}

function CheckedIn({ reply }: { reply: Reply }) {
  return (
    <Outcome
      icon={reply.late ? Clock : Check}
      tone={reply.late ? "warn" : "good"}
      title={t("You are checked in")}
    >
      <p class="lead">{reply.name ?? reply.person_id}</p>
      <p>{joined(reply.class_name ?? reply.class, reply.time.slice(11, 16), reply.late && t("Late"))}</p>
      <p class="muted small">{t("Not you? Ask your teacher to forget this phone.")}</p>
    </Outcome>
  );
}

function WhoIsIt({ reply, onAnswer }: { reply: Reply; onAnswer: (answer: Omit<Scan, "code">) => void }) {
  const send = async (values: Values) => {
    try {
      onAnswer({ reply: await post({ code: reply.code!, person_id: values.text("id") ?? undefined }) });
    } catch (error) {
      if (!ENDS_THE_SCAN.some((code) => hasCode(error, code))) throw error;
      onAnswer({ error });
    }
  };
  return (
    <>
      <h1>{reply.class_name ?? reply.class}</h1>
      <Form submit={t("Check in")} onSubmit={send}>
        <Input
          label={t("Your pupil id")}
          hint={t("You type it only once. From then on, this phone checks in you and nobody else.")}
          name="id"
          required
          autocapitalize="off"
          spellcheck={false}
          enterKeyHint="go"
        />
      </Form>
    </>
  );
}

export function CheckInPage() {
  useTitle(t("Check in"));
  const [scan, setScan] = useState<Scan>();
  const turn = useRef(Promise.resolve());
  const scanned = param("code");

  const settle = (code: string, answer: Omit<Scan, "code">) =>
    setScan((latest) => (latest?.code === code ? { code, ...answer } : latest));
  // One at a time, or a new phone would get two cookies, and keep the one that its last scan is not for.
  const send = (code: string) => {
    setScan({ code });
    turn.current = turn.current
      .then(() => post({ code }))
      .then(
        (reply) => settle(code, { reply }),
        (error: unknown) => settle(code, { error }),
      );
  };
  useEffect(() => {
    if (!scanned) return;
    // A tab that is opened again later must not send the old code, and say that it failed.
    setParams({ code: "" });
    send(scanned);
    // eslint-disable-next-line react-hooks/exhaustive-deps -- `send` uses only a setter and a ref.
  }, [scanned]);

  return (
    <main class="sign-in check-in">
      <div class="card" aria-live="polite">
        {scan?.error ? (
          <Outcome icon={CircleAlert} tone="bad" title={t("You are not checked in")}>
            <p>{explain(scan.error)}</p>
            {!isFinal(scan.error) && !hasCode(scan.error, "bad_token") && (
              <button class="button primary" onClick={() => send(scan.code)}>
                {t("Try again")}
              </button>
            )}
          </Outcome>
        ) : scan?.reply?.checked_in ? (
          <CheckedIn reply={scan.reply} />
        ) : scan?.reply ? (
          <WhoIsIt reply={scan.reply} onAnswer={(answer) => settle(scan.code, answer)} />
        ) : scan || scanned ? (
          <Spinner />
        ) : (
          <Outcome icon={ScanLine} tone="plain" title={t("Check in")}>
            <p>{t("Scan the code on your teacher’s screen.")}</p>
          </Outcome>
        )}
      </div>
      <Appearance />
    </main>
  );
}
