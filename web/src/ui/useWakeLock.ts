import { useEffect } from "preact/hooks";

/** Keeps the screen on, where the browser allows it. It takes the lock away whenever the page is hidden. */
export function useWakeLock() {
  useEffect(() => {
    if (!("wakeLock" in navigator)) return;
    const ask = () => navigator.wakeLock.request().catch(() => undefined);
    let lock = ask();
    const again = () => {
      if (!document.hidden) lock = ask();
    };
    document.addEventListener("visibilitychange", again);
    return () => {
      document.removeEventListener("visibilitychange", again);
      void lock.then((held) => held?.release());
    };
  }, []);
}
