// Someone who leaves the page for a moment comes back to what they had chosen on it.

import { useLayoutEffect } from "preact/hooks";
import type { Params } from "../../api/client";
import { route, setParams } from "../../app/router";
import { keep, recall } from "../../offline/storage";
import type { Site } from "../../site/site";
import { now } from "../../time/clock";

interface Choice {
  params: Params;
  until?: number;
}

const keyOf = (site: Site) => `roll-call:${site.id}`;

/** With no choice, it forgets the last. */
export function rememberChoice(site: Site, choice?: Choice) {
  keep(keyOf(site), choice);
}

/** Puts the last choice in an address that has none, once, when the page opens. */
export function useLastChoice(site: Site) {
  useLayoutEffect(() => {
    const last = recall<Choice>(keyOf(site));
    const isBare = Object.keys(route.peek().params).length === 0;
    if (isBare && last?.params && now() < (last.until ?? Infinity)) setParams(last.params);
  }, [site]);
}
