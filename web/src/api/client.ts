import { signal } from "@preact/signals";
import { language } from "../app/preferences";
import { t } from "../i18n/translate";
import { PROBLEMS, SELF_EXPLAINING } from "./problems";
import type { Schemas } from "./types";

export type Params = Record<string, string | number | boolean | string[] | null | undefined>;

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly retryAfterMs = 0,
    /** The whole reply, which has more fields with some codes. */
    readonly problem: Partial<Schemas["WouldDelete"]> = {},
  ) {
    super(detail);
  }
}

/** True if asking again would get the same answer. */
export function isFinal(error: unknown): error is Refusal {
  return error instanceof Refusal && [400, 404, 409, 413, 422].includes(error.status);
}

export function hasCode(error: unknown, code: string): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

/** By the code, since a 401 from a proxy says nothing about the session. */
export const isUnauthorized = (error: unknown) => hasCode(error, "unauthorized");

/** How long to wait before trying again: `usualMs`, or longer if the server asks for that. */
export function pauseAfter(error: unknown, usualMs: number): number {
  return Math.max(usualMs, error instanceof Refusal ? error.retryAfterMs : 0);
}

/** An error in the reader's language. In English that is the server's own sentence, which says the most. */
export function explain(error: unknown): string {
  if (!(error instanceof Refusal)) return error instanceof Error ? error.message : String(error);
  if (language.value === "en" && !SELF_EXPLAINING.has(error.code)) return error.message;
  return t(PROBLEMS.get(error.code) ?? "The request failed, with the status {status}", {
    status: error.status,
  });
}

/** The server's own sentence, if it says more than `explain` does. */
export function untranslated(error: unknown): string | undefined {
  if (!(error instanceof Refusal) || SELF_EXPLAINING.has(error.code)) return undefined;
  return error.message === explain(error) ? undefined : error.message;
}

/** Rises whenever what is on screen may be out of date: after a change, and when the server is back. */
export const edits = signal(0);

export function refreshAll() {
  edits.value = edits.peek() + 1;
}

/** Rises whenever the server asks for a key. */
export const challenges = signal(0);

/** Empty parameters are left out, and a list is repeated. */
export function withParams(path: string, params: Params = {}): string {
  const pairs = Object.entries(params).flatMap(([key, values]) =>
    [values]
      .flat()
      .flatMap((value) =>
        value == null || value === "" || value === false ? [] : `${key}=${encodeURIComponent(value)}`,
      ),
  );
  return pairs.length ? `${path}?${pairs.join("&")}` : path;
}

export function siteUrl(siteId: string, route = "", params?: Params): string {
  return withParams(`v1/sites/${encodeURIComponent(siteId)}${route && "/"}${route}`, params);
}

interface Options {
  method?: string;
  body?: unknown;
  bearer?: string;
  timeoutMs?: number;
}

const LONGEST_PAUSE_MS = 60_000;

export async function request(
  url: string,
  { method = "GET", body, bearer, timeoutMs = 20_000 }: Options = {},
) {
  const isFile = body instanceof Blob;
  let response;
  try {
    response = await fetch(url, {
      method,
      cache: "no-store",
      signal: AbortSignal.timeout(isFile ? 300_000 : timeoutMs),
      body: isFile ? body : JSON.stringify(body),
      headers: {
        ...(body !== undefined && {
          "Content-Type": isFile ? "application/octet-stream" : "application/json",
        }),
        ...(bearer && { Authorization: `Bearer ${bearer}` }),
      },
    });
  } catch (cause) {
    throw new Error(t("The server cannot be reached."), { cause });
  }
  // 422 has the usual reply of `POST events` or `POST swipe`, with the cause for each event.
  if (response.ok || (response.status === 422 && /\/(events|swipe)(\?|$)/.test(url))) return response;
  // `WouldDelete` is a `Problem` with one more field. A proxy's error page has none of them.
  const problem = (await response.json().catch(() => ({}))) as Partial<Schemas["WouldDelete"]>;
  const refusal = new Refusal(
    response.status,
    problem.code ?? "",
    problem.detail ?? `HTTP ${response.status}`,
    Math.min(LONGEST_PAUSE_MS, 1000 * Number(response.headers.get("Retry-After")) || 0),
    problem,
  );
  if (isUnauthorized(refusal) && url !== "v1/session") challenges.value = challenges.peek() + 1;
  throw refusal;
}

export async function json<T>(url: string, options?: Options): Promise<T> {
  const text = await (await request(url, options)).text();
  return (text ? JSON.parse(text) : null) as T;
}

/** A request that changes something, after which every list on the page is read again. */
export async function change<T>(method: string, url: string, body?: unknown): Promise<T> {
  const reply = await json<T>(url, { method, body, timeoutMs: 120_000 });
  refreshAll();
  return reply;
}
