export interface Loop {
  /** Runs the task now, or as soon as the run under way is over. */
  wake: () => void;
  stop: () => void;
}

/** Runs a task again and again, never two at once. It must not throw, and returns the wait in milliseconds. */
export function repeat(task: () => Promise<number>): Loop {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let running = false;
  let woken = false;
  let stopped = false;

  function schedule(wait: number) {
    clearTimeout(timer);
    if (!stopped) timer = setTimeout(() => void run(), wait);
  }

  async function run() {
    running = true;
    woken = false;
    const wait = await task();
    running = false;
    schedule(woken ? 0 : wait);
  }

  schedule(0);
  return {
    wake() {
      woken = true;
      if (!running) schedule(0);
    },
    stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
