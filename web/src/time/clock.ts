// The server's time, as well as this device can tell it. A phone's own clock may be hours off.

import { keep, recall } from "../offline/storage";

let offset = recall<number>("clock") ?? 0;
let lastStamp = 0;

/** Takes the time in a reply that has just arrived, which errs on the early side by the reply's way here. */
export function setClock(serverTime: string, roundTripMs: number) {
  const measured = Date.parse(serverTime) - Date.now();
  // A slow reply says little: it only corrects a clock that it proves wrong.
  if (offset >= measured && offset <= measured + roundTripMs) return;
  offset = measured;
  keep("clock", offset);
}

export function now(): number {
  return Date.now() + offset;
}

/** The time of something that the user does now. Two in quick succession keep their order. */
export function stamp(): string {
  const time = now();
  lastStamp = time <= lastStamp && lastStamp - time < 1000 ? lastStamp + 1 : time;
  return new Date(lastStamp).toISOString();
}
