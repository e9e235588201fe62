// The types of headcount's /presence.js.

export interface Member<Data = Record<string, unknown>> {
  person_id: string;
  /** The `data` of their token. It is null if they have none, or came by a door or a heartbeat. */
  data: Data | null;
}

export interface Zone<Data = Record<string, unknown>> {
  zone_id: string;
  count: number;
  /** By id. It is null if the token does not show members, or the zone has too many. */
  members: Member<Data>[] | null;
}

/** "connecting" also covers the waits between tries. "closed" is final. */
export type Status = "connecting" | "open" | "closed";

export interface PresenceError {
  /** One of the server's codes, or `no_token` if the function `token` failed. */
  code: string;
  message: string;
  /** The zone that could not be joined, if the error is about one. */
  zone_id?: string | null;
}

export interface Options<Data = Record<string, unknown>> {
  /** The zones to join at first. */
  zones?: readonly string[];
  /**
   * A function that gives a new token at each call, or one token, which cannot be renewed. With neither this nor
   * `personId`, the browser connects as an anonymous visitor.
   */
  token?: string | (() => string | Promise<string>);
  /** In place of `token`, on a server with no keys. */
  personId?: string;
  /** "default" by default. */
  site?: string;
  /** The server's address. By default it is the one that the script came from. */
  url?: string | URL;
  /** Called when a zone has been joined, and whenever it changes. */
  onChange?: (zone: Zone<Data>) => void;
  onStatus?: (status: Status) => void;
  /** By default, errors go to the console. */
  onError?: (error: PresenceError) => void;
}

export interface Presence {
  join: (zone_id: string) => void;
  leave: (zone_id: string) => void;
  /** Leaves every zone at once, and does not connect again. */
  close: () => void;
}

/**
 * Holds a person in some zones until `close()`, or until the page goes. It connects again by itself, unless the
 * server has refused it for a reason that another try cannot cure. `Data` is what your tokens have in `data`.
 */
export function connect<Data = Record<string, unknown>>(options: Options<Data>): Presence;
