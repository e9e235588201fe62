import { signal } from "@preact/signals";
import { t } from "../i18n/translate";

export type Params = Record<string, string | number | boolean | string[] | null | undefined>;

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

/** True if asking again would get the same answer. */
export function isFinal(error: unknown): error is Refusal {
  return error instanceof Refusal && [400, 404, 409, 413, 422].includes(error.status);
}

export function explain(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Rises whenever what is on screen may be out of date: after a change, and when the server is back. */
export const edits = signal(0);

export function refreshAll() {
  edits.value = edits.peek() + 1;
}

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
  timeoutMs?: number;
}

export async function request(url: string, { method = "GET", body, timeoutMs = 20_000 }: Options = {}) {
  const isFile = body instanceof Blob;
  let response;
  try {
    response = await fetch(url, {
      method,
      cache: "no-store",
      signal: AbortSignal.timeout(isFile ? 300_000 : timeoutMs),
      ...(body !== undefined && {
        body: isFile ? body : JSON.stringify(body),
        headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
      }),
    });
  } catch (cause) {
    throw new Error(t("The server cannot be reached."), { cause });
  }
  // 422 has the usual reply of `POST events`, with the cause for each event.
  if (response.ok || (response.status === 422 && url.endsWith("/events"))) return response;
  const problem = (await response.json().catch(() => ({}))) as { code?: string; detail?: string };
  throw new Refusal(response.status, problem.code ?? "", problem.detail ?? `HTTP ${response.status}`);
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
