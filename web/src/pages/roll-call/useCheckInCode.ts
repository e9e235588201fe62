import { useEffect, useState } from "preact/hooks";
import { pauseAfter, request } from "../../api/client";
import { repeat } from "../../api/repeat";
import type { Schemas } from "../../api/types";
import { isRefused } from "../../offline/marks";
import { useSite } from "../../site/hooks";
import { now } from "../../time/clock";
import { lessonPath, type LessonId } from "./lessons";

const RENEW_MS = 5000;
const RETRY_MS = 2000;
/** A code leaves the screen this long before it expires, so that a scan still has time to arrive. */
const MARGIN_MS = 4000;
const WATCH_MS = 250;

/** The rows of a lesson's QR code, renewed for as long as it is shown. There are none in place of an old code. */
export function useCheckInCode(lesson: LessonId): { rows?: string[]; error?: unknown } {
  const url = useSite().url(`${lessonPath(lesson)}/code`, { url: new URL(".", location.href).href });
  const [state, setState] = useState<{ rows?: string[]; error?: unknown }>({});

  useEffect(() => {
    // Two clocks, since one stands still while the device sleeps, and the other can be put back.
    const clocks = () => [performance.now(), Date.now()];
    let deadlines: number[] = [];
    let wanted = true;
    const isFresh = () => clocks().every((time, index) => time < (deadlines[index] ?? 0));
    const loop = repeat(async () => {
      const asked = clocks();
      try {
        const response = await request(url, { method: "POST", timeoutMs: 2 * RENEW_MS });
        const code = (await response.json()) as Schemas["CheckInCode"];
        const serverTime = Date.parse(response.headers.get("Date") ?? "") || now();
        deadlines = asked.map((time) => time + Date.parse(code.expires_at) - serverTime - MARGIN_MS);
        if (wanted && isFresh()) setState({ rows: code.qr });
        return RENEW_MS;
      } catch (error) {
        if (wanted) setState(({ rows }) => ({ rows: isRefused(error) ? undefined : rows, error }));
        return pauseAfter(error, isRefused(error) ? RENEW_MS : RETRY_MS);
      }
    });
    const dropOld = () => isFresh() || setState((old) => (old.rows ? { error: old.error } : old));
    const watch = setInterval(dropOld, WATCH_MS);
    return () => {
      wanted = false;
      loop.stop();
      clearInterval(watch);
      setState({});
    };
  }, [url]);

  return state;
}
