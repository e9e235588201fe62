const STORAGE_KEY = "headcount-visitor";

let ofThisPage: string | undefined;

/** The random text by which a visitor's tabs count once. Where storage is forbidden, each page has its own. */
export function visitorId(): string {
  // Unlike randomUUID(), this also works on plain HTTP.
  ofThisPage ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    const stored = localStorage.getItem(STORAGE_KEY);
    if (stored && /^[\w-]{1,64}$/.test(stored)) return stored;
    localStorage.setItem(STORAGE_KEY, ofThisPage);
  } catch {
    // The page's own id will do.
  }
  return ofThisPage;
}
