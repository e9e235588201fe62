import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Enough that the Tab key always finds a next row. */
const SPARE_ROWS = 8;

/** Which of a list's equally tall rows are on screen, so that only those are drawn. */
export function useRowsInView(rows: number) {
  const list = useRef<HTMLUListElement>(null);
  const [first, setFirst] = useState(0);
  const [end, setEnd] = useState(0);
  useLayoutEffect(() => {
    const measure = () => {
      const box = list.current?.getBoundingClientRect();
      if (!box?.height) return;
      const rowAt = (y: number) => Math.max(0, Math.floor(((y - box.top) * rows) / box.height));
      setFirst(Math.max(0, rowAt(0) - SPARE_ROWS));
      setEnd(rowAt(innerHeight) + 2 * SPARE_ROWS);
    };
    measure();
    addEventListener("scroll", measure, { passive: true });
    addEventListener("resize", measure);
    return () => {
      removeEventListener("scroll", measure);
      removeEventListener("resize", measure);
    };
  }, [rows]);
  return { list, first, end };
}
