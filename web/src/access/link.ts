// A sign-in link ends in #signin=CODE, and works once.

import { effect, signal } from "@preact/signals";
import { explain } from "../api/client";
import type { Session } from "../api/types";
import { replace, route } from "../app/router";
import { t } from "../i18n/translate";
import { toast } from "../ui/toasts";
import { reaches, session } from "./rights";
import { signIn } from "./session";

export const redeeming = signal(false);
/** Why the last link did not sign anyone in. */
export const linkProblem = signal<unknown>(undefined);

function codeIn(address: string): string | undefined {
  return /#signin=(.*)$/.exec(address)?.[1];
}

/** Takes a key or a whole link, which an app on a phone's home screen cannot be opened by. */
export async function signInWith(text: string): Promise<Session> {
  const code = codeIn(text);
  const wasSignedIn = Boolean(session.peek());
  linkProblem.value = undefined;
  const held = await (code === undefined
    ? signIn(text, t("This key is not known. It may have been revoked."))
    : signIn(code, t("This sign-in link has been used, or has expired. Ask for a new one.")));
  // The page that was open is another key's, or another site's.
  if (wasSignedIn || !reaches(route.peek().siteId)) replace("#/");
  return held;
}

async function redeem(backTo: string) {
  const link = location.hash;
  if (codeIn(link) === undefined) return;
  replace(backTo);
  redeeming.value = true;
  try {
    const { name } = await signInWith(link);
    if (name) toast({ text: t("Signed in as {name}.", { name }) });
  } catch (error) {
    linkProblem.value = error;
  }
  redeeming.value = false;
}

export function followSignInLinks() {
  void redeem("#/");
  addEventListener("hashchange", ({ oldURL }) => void redeem(new URL(oldURL).hash || "#/"));
  // Whoever is signed in already has no sign-in page to read the problem on.
  effect(() => {
    if (!session.value || !linkProblem.value) return;
    toast({ text: explain(linkProblem.value), failed: true });
    linkProblem.value = undefined;
  });
}
