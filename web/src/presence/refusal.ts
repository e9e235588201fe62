import type { PresenceError } from "./presence";

export interface Refusal {
  status: number;
  error: PresenceError;
  retryAfterMs: number;
}

/**
 * A browser hides why a handshake was refused, so this asks the same URL with an ordinary GET. It returns nothing if
 * the server has no objection, cannot be reached, or is answered for by a proxy.
 */
export async function refusalOf(url: URL): Promise<Refusal | undefined> {
  try {
    const reply = await fetch(url, { cache: "no-store", credentials: "omit" });
    const { code, detail } = (await reply.json()) as { code?: unknown; detail?: unknown };
    if (reply.status === 426 || typeof code !== "string" || typeof detail !== "string") return undefined;
    const retryAfterMs = 1000 * Number(reply.headers.get("Retry-After")) || 0;
    return { status: reply.status, error: { code, message: detail }, retryAfterMs };
  } catch {
    return undefined;
  }
}
