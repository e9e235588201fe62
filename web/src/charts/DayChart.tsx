import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { theme } from "../app/preferences";
import { number, t } from "../i18n/translate";
import { clockOf, minuteOfDay } from "../time/days";
import { busySpan, DAY_MINUTES, type Curve } from "./curves";

interface Props {
  start: string;
  curve: Curve;
  label: string;
  typical?: Curve;
  typicalLabel: string;
  capacity?: number | null;
}

const HEIGHT = 230;

function optionsFor(
  host: HTMLElement,
  range: [number, number],
  onCursor: (step: number | null) => void,
): uPlot.Options {
  // Read at each drawing, so that a change of theme needs only a redraw.
  const colour = (name: string) => () => getComputedStyle(host).getPropertyValue(name);
  const axis = {
    stroke: colour("--muted"),
    font: '12px "Inter Variable", sans-serif',
    ticks: { show: false },
  };
  const line = { points: { show: false }, paths: uPlot.paths.spline!() };
  return {
    width: host.clientWidth,
    height: HEIGHT,
    padding: [12, 18, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: { x: { time: false, range }, y: { range: (_, __, max) => [0, Math.max(4, max * 1.08)] } },
    axes: [
      {
        ...axis,
        size: 30,
        space: 56,
        grid: { show: false },
        incrs: [60, 120, 180, 240, 360, 720],
        values: (_, minutes) => minutes.map(clockOf),
      },
      {
        ...axis,
        space: 40,
        grid: { stroke: colour("--line"), width: 1 },
        incrs: Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat(),
        values: (_, counts) => counts.map(number),
        size: (_, texts) => 16 + 8 * Math.max(2, texts?.at(-1)?.length ?? 0),
      },
    ],
    series: [
      {},
      { ...line, stroke: colour("--muted"), width: 1.5, dash: [5, 5] },
      { ...line, stroke: colour("--accent"), fill: colour("--accent-wash"), width: 2.5 },
      { ...line, stroke: colour("--bad"), width: 1 },
    ],
    hooks: { setCursor: [(plot) => onCursor(plot.cursor.idx ?? null)] },
  };
}

/** The count through a day, against a typical one. The legend reads out the time under the pointer. */
export function DayChart({ start, curve, label, typical, typicalLabel, capacity }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const [step, setStep] = useState<number | null>(null);
  const minutes = curve.map((_, index) => minuteOfDay(start) + (index * DAY_MINUTES) / curve.length);
  const peak = Math.max(0, ...curve.map(Number));
  // A capacity far above the day's counts would flatten them.
  const limit = capacity && capacity <= 2 * peak ? capacity : null;
  const data = JSON.stringify([minutes, typical ?? curve.map(() => null), curve, curve.map(() => limit)]);
  const colours = theme.value;
  const span = busySpan([curve, typical ?? []]);
  const [from, to] = [minuteOfDay(start) + span[0], minuteOfDay(start) + span[1]];

  useEffect(() => {
    const element = host.current!;
    const chart = (plot.current = new uPlot(
      optionsFor(element, [from, to], setStep),
      [[], [], [], []],
      element,
    ));
    const observer = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    const dark = matchMedia("(prefers-color-scheme: dark)");
    const redraw = () => chart.redraw();
    dark.addEventListener("change", redraw);
    return () => {
      dark.removeEventListener("change", redraw);
      observer.disconnect();
      chart.destroy();
    };
  }, [from, to]);
  useEffect(() => plot.current?.setData(JSON.parse(data) as uPlot.AlignedData), [data, from, to, colours]);

  const reading = (of: Curve) =>
    step !== null && <b>{number(of[step] == null ? null : Math.round(of[step]))}</b>;
  return (
    <>
      <div
        ref={host}
        class="chart"
        role="img"
        aria-label={t("People inside through the day. The highest count is {n}.", { n: peak })}
      />
      <div class="legend">
        <span class="key day">
          {label} {reading(curve)}
        </span>
        {typical && (
          <span class="key typical">
            {typicalLabel} {reading(typical)}
          </span>
        )}
        {limit && <span class="key limit">{t("Capacity")}</span>}
        {step !== null && <b>{clockOf(minutes[step] ?? 0)}</b>}
      </div>
    </>
  );
}
