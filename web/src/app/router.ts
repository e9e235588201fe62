// Addresses are #/SITE/PAGE?PARAMETERS, so that every view can be bookmarked or put on a wall.

import { computed, signal } from "@preact/signals";
import { homePage } from "../access/rights";
import { withParams, type Params } from "../api/client";

function parse() {
  const [path = "", query] = location.hash.replace(/^#\/?/, "").split("?");
  const [site = "", page = ""] = path.split("/");
  // Unlike decodeURIComponent, this does not throw on an address that was cut short.
  const siteId = new URLSearchParams(`id=${site}`).get("id") ?? "";
  return { siteId, page, params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = signal(parse());
addEventListener("hashchange", () => (route.value = parse()));

/** Whether the address is that of a pupil's check-in, which has no session. */
export const isCheckIn = computed(() => route.value.page === "check-in");

export const ALL_SITES = "#/?all=1";

export function href(siteId: string, page = homePage(), params?: Params): string {
  return withParams(`#/${encodeURIComponent(siteId)}/${page}`, params);
}

export function param(name: string): string {
  return route.value.params[name] ?? "";
}

/** Goes there without an entry in the browser's history. */
export function replace(address: string) {
  history.replaceState(null, "", address);
  route.value = parse();
}

export function setParams(changes: Params) {
  const { siteId, page, params } = route.peek();
  replace(href(siteId, page, { ...params, ...changes }));
}
