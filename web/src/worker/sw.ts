// Keeps the dashboard's own files, so that a muster or a door page opens when the server is gone.
// The server is always asked first, so a new version shows at the next load. The API is left alone,
// so nothing that needs a key is ever kept.

export {};
declare const self: ServiceWorkerGlobalScope;

const CACHE = "headcount";
const PATIENCE_MS = 3000;
const FILES = [".", "app.js", "app.css", "icon.svg", "inter-latin-wght-normal.woff2"].map(
  (name) => new URL(name, self.location.href).href,
);

async function freshOrKept(url: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const fresh = fetch(url).then(async (response) => {
    if (response.ok) await cache.put(url, response.clone());
    return response;
  });
  const kept = await cache.match(url);
  if (!kept) return fresh;
  return new Promise((resolve) => {
    setTimeout(() => resolve(kept), PATIENCE_MS);
    // A proxy whose server is down answers with an error page. One that wants a password must be heard.
    fresh.then(
      (response) => resolve(response.status >= 500 || response.status === 429 ? kept : response),
      () => resolve(kept),
    );
  });
}

self.addEventListener("install", (event) => {
  event.waitUntil(
    caches
      .open(CACHE)
      .then((cache) => cache.addAll(FILES))
      .then(() => self.skipWaiting()),
  );
});

self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/, "");
  if (event.request.method === "GET" && FILES.includes(url)) event.respondWith(freshOrKept(url));
});
