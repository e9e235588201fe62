import { computed, signal, type ReadonlySignal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { now } from "../time/clock";
import { edits, hasCode, isFinal, pauseAfter } from "./client";
import { repeat } from "./repeat";

export interface Loaded<T> {
  data?: T;
  error?: unknown;
  /** When `data` was read. */
  readAt?: number;
}

interface Freshness {
  /** Read again after this many milliseconds, whatever happens. */
  every?: number;
  /** Read again, at most once a second, when this changes. */
  follow?: ReadonlySignal<unknown>;
  /** Read again at once when this changes, and show the old answer meanwhile. */
  revision?: unknown;
  /** The page is whole without the answer, so a failure is not announced, and the next try is in no hurry. */
  optional?: boolean;
}

const RETRY_MS = 2000;
const OPTIONAL_RETRY_MS = 30_000;

const failing = signal(0);

/** Whether anything on screen is out of date or missing, because the last try to read it failed. */
export const anyLoadFails = computed(() => failing.value > 0);

/** Keeps the answer to the question that `key` names fresh. A failure leaves the last answer in place. */
export function useLoad<T>(
  key: string | null,
  load: () => Promise<T>,
  { every = 60_000, follow, revision, optional }: Freshness = {},
): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { key?: string }>({});
  const newest = useRef({ key, load });
  newest.current = { key, load };

  useEffect(() => {
    if (key === null) return;
    let wanted = true;
    let loaded = "";
    let due = 0;
    let fails = false;
    const setFails = (value: boolean) => {
      if (wanted && value !== fails) failing.value = failing.peek() + (value ? 1 : -1);
      fails = value;
    };
    const loop = repeat(async () => {
      const seen = JSON.stringify([edits.peek(), follow?.peek()]);
      const began = performance.now();
      const idle = loaded && (document.hidden || (seen === loaded && began < due));
      if (idle || newest.current.key !== key) return 500;
      loaded = seen;
      let pause = 1000;
      try {
        const data = await newest.current.load();
        due = began + ((data as { pending?: boolean } | undefined)?.pending ? RETRY_MS : every);
        setFails(false);
        if (wanted) setState({ key, data, readAt: now() });
      } catch (error) {
        const isGone = hasCode(error, "beyond_retention");
        due = began + (isGone ? every : optional ? OPTIONAL_RETRY_MS : RETRY_MS);
        pause = pauseAfter(error, pause);
        setFails(!optional && !isGone && !isFinal(error));
        if (wanted) setState((old) => ({ ...(old.key === key && !isGone && old), key, error }));
      }
      // A costly question is asked less often, so that open pages never take up the server.
      return Math.max(pause, Math.min(10_000, 4 * (performance.now() - began)));
    });
    const unsubscribe = edits.subscribe(loop.wake);
    return () => {
      setFails(false);
      wanted = false;
      loop.stop();
      unsubscribe();
    };
  }, [key, every, follow, revision, optional]);

  return state.key === key ? state : {};
}
