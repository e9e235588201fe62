import { ArrowDown, ArrowUp, TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Cell } from "../../api/download";
import { param, setParams } from "../../app/router";
import { byText } from "../../i18n/formats";
import { number, t, type Message } from "../../i18n/translate";
import { printing } from "./output";
import { isUnder, rateOf, rateText, STATUS_NAMES, STATUSES, type Status, type Sums } from "./sums";

/** A pupil or a class. */
export interface Line {
  id: string;
  name: string;
  detail: string;
  /** The parameters of its own view. */
  view: Record<string, string>;
  groups: string[];
  sums: Sums;
  /** What an export says of it, before the figures. */
  cells: Cell[];
}

type Column = "name" | "rate" | Status;

export interface Order {
  by: Column;
  isRising: boolean;
}

const FIRST = 50;
const COLUMNS: Column[] = ["name", "rate", ...STATUSES];

/** A first press on a heading brings up the lowest rates, and the highest counts. */
const risesAtFirst = (by: Column) => by === "name" || by === "rate";

export function orderInAddress(usual: Column): Order {
  const by = COLUMNS.find((column) => column === param("sort")) ?? usual;
  return { by, isRising: param("order") ? param("order") === "rising" : risesAtFirst(by) };
}

/** Lines without a rate come last in either direction. */
export function sorted(lines: Line[], { by, isRising }: Order): Line[] {
  const byName = [...lines].sort(byText((line) => `${line.name} ${line.detail}`));
  if (by === "name") return isRising ? byName : byName.reverse();
  const valueOf = ({ sums }: Line) => {
    const value = by === "rate" ? rateOf(sums) : sums[by];
    return value === null ? Number.MAX_VALUE : isRising ? value : -value;
  };
  return byName.sort((one, other) => valueOf(one) - valueOf(other));
}

/** The lines as a spreadsheet. `heads` name their `cells`. */
export function tableOf(lines: Line[], heads: Message[]): Cell[][] {
  return [
    [...heads, "Rate" as const, ...STATUSES.map((status) => STATUS_NAMES[status])].map((head) => t(head)),
    ...lines.map(({ cells, sums }) => [
      ...cells,
      rateOf(sums) === null ? "" : rateText(sums),
      ...STATUSES.map((status) => sums[status]),
    ]),
  ];
}

function Heading({ column, title, order }: { column: Column; title: Message; order: Order }) {
  const isCurrent = column === order.by;
  const willRise = isCurrent ? !order.isRising : risesAtFirst(column);
  return (
    <th scope="col" aria-sort={!isCurrent ? undefined : order.isRising ? "ascending" : "descending"}>
      <button onClick={() => setParams({ sort: column, order: willRise ? "rising" : "falling" })}>
        {t(title)}
        {isCurrent && (order.isRising ? <ArrowUp /> : <ArrowDown />)}
      </button>
    </th>
  );
}

function RateRow({ line, href, threshold }: { line: Line; href: string; threshold: number }) {
  const isLow = isUnder(threshold, line.sums);
  return (
    <tr>
      <th scope="row">
        <a href={href}>{line.name}</a> <span class="muted">{line.detail}</span>
      </th>
      <td class={isLow ? "rate bad" : "rate"}>
        {isLow && <TriangleAlert role="img" aria-label={t("Under {n}%", { n: threshold })} />}
        {rateText(line.sums)}
      </td>
      {STATUSES.map((status) => (
        <td key={status} class={line.sums[status] ? undefined : "muted"}>
          {number(line.sums[status])}
        </td>
      ))}
    </tr>
  );
}

interface Props {
  /** The heading of the names. */
  title: Message;
  /** Already in `order`. */
  lines: Line[];
  order: Order;
  threshold: number;
  hrefOf: (line: Line) => string;
}

export function RateTable({ title, lines, order, threshold, hrefOf }: Props) {
  const [shown, setShown] = useState(FIRST);
  const titles = { name: title, rate: "Rate", ...STATUS_NAMES } as const;
  return (
    <>
      <table class="rates">
        <thead>
          <tr>
            {COLUMNS.map((column) => (
              <Heading key={column} column={column} title={titles[column]} order={order} />
            ))}
          </tr>
        </thead>
        <tbody>
          {(printing.value ? lines : lines.slice(0, shown)).map((line) => (
            <RateRow key={line.id} line={line} href={hrefOf(line)} threshold={threshold} />
          ))}
        </tbody>
      </table>
      {lines.length > shown && (
        <button type="button" class="button more screen-only" onClick={() => setShown(shown * 4)}>
          {t("Show more")}
        </button>
      )}
    </>
  );
}
