// The token in use, and when to ask for the next one.

import type { Options } from "./presence";

const UNKNOWN_LIFETIME_MS = 120_000;
const LONGEST_GUESS_MS = 900_000;

/** Throws if the text is no JWT, as when a backend has answered with an error page. */
function lifetimeOf(token: string): number {
  let claims: { iat?: unknown; exp?: unknown };
  try {
    const payload = /^[\w-]+\.([\w-]+)\.[\w-]*$/.exec(token)![1]!;
    claims = { ...(JSON.parse(atob(payload.replaceAll("-", "+").replaceAll("_", "/"))) as object) };
  } catch {
    throw new Error("what it gave is not a token");
  }
  const expiry = Number(claims.exp) * 1000;
  // The browser's clock may be hours out, so it serves only for a guess where the token has no `iat`.
  const lifetime =
    typeof claims.iat === "number"
      ? expiry - claims.iat * 1000
      : Math.min(expiry - Date.now(), LONGEST_GUESS_MS);
  return lifetime > 0 ? lifetime : UNKNOWN_LIFETIME_MS;
}

export class Tokens {
  private held?: { token: string; lifetime: number; wallTime: number; steadyTime: number };

  constructor(private readonly source: NonNullable<Options["token"]>) {}

  get renewable(): boolean {
    return typeof this.source === "function";
  }

  /**
   * The milliseconds until a new token is due. That is half-way through the lifetime, which leaves room for a hidden
   * tab's late timers and for failed tries.
   */
  dueIn(): number {
    if (!this.held) return 0;
    // The wall clock can be set back, and the steady one stands still while the device sleeps.
    const age = Math.max(Date.now() - this.held.wallTime, performance.now() - this.held.steadyTime);
    return this.held.lifetime / 2 - age;
  }

  /** The token that is held, or a new one if that is due. Rejects if the application's function fails. */
  async current(): Promise<string> {
    if (typeof this.source === "string") return this.source.trim();
    if (this.held && this.dueIn() > 0) return this.held.token;
    const token = String(await this.source()).trim();
    if (token !== this.held?.token)
      this.held = { token, lifetime: lifetimeOf(token), wallTime: Date.now(), steadyTime: performance.now() };
    return token;
  }

  /** For a token that the server no longer takes. */
  discard() {
    this.held = undefined;
  }
}
