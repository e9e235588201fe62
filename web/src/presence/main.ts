// The entry point of /presence.js, which other sites' pages import. presence.d.ts declares it.

import { Connection } from "./connection";
import type * as Declared from "./presence";

const OPTIONS = ["zones", "token", "personId", "site", "url", "onChange", "onStatus", "onError"];

/** Most pages have no type checker, and would connect to nothing without a word. */
function check(options: Declared.Options) {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw new TypeError(`connect has no option "${unknown}"; it has ${OPTIONS.join(", ")}`);
  if (options.zones !== undefined && !Array.isArray(options.zones))
    throw new TypeError('zones must be a list, such as ["room-1"]');
}

export const connect: typeof Declared.connect = (options) => {
  check(options as Declared.Options);
  const connection = new Connection(options as Declared.Options, new URL(".", import.meta.url));
  return {
    join: (zoneId) => connection.join(zoneId),
    leave: (zoneId) => connection.leave(zoneId),
    close: () => connection.close(),
  };
};
