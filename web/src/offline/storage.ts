// What the browser keeps between visits. Where storage is forbidden or full, it lasts as long as the page.

import { signal } from "@preact/signals";

const PREFIX = "headcount:";
const unsaved = new Map<string, unknown>();

export function recall<T>(key: string): T | undefined {
  if (unsaved.has(key)) return unsaved.get(key) as T;
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") as T | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** `undefined` forgets the key. */
export function keep(key: string, value: unknown) {
  unsaved.delete(key);
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    if (value !== undefined) unsaved.set(key, value);
  }
}

export function keysUnder(start: string): string[] {
  let saved: string[] = [];
  try {
    saved = Object.keys(localStorage).flatMap((key) =>
      key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [],
    );
  } catch {
    // Only what is in memory, then.
  }
  return [...new Set([...saved, ...unsaved.keys()])].filter((key) => key.startsWith(start)).sort();
}

/** Calls back when another tab changes the key. */
export function onChangeElsewhere(key: string, listener: () => void) {
  addEventListener("storage", (event) => event.key === PREFIX + key && listener());
}

/** A kept value that components can follow. */
export function kept<T>(key: string, otherwise: T) {
  const current = signal(recall<T>(key) ?? otherwise);
  return {
    get value() {
      return current.value;
    },
    set(value: T) {
      keep(key, value);
      current.value = value;
    },
    /** Starts from what is stored, which another tab may have changed. */
    update(edit: (old: T) => T) {
      this.set(edit(recall<T>(key) ?? otherwise));
    },
  };
}
