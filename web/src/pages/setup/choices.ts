// The ways in which the server offers to read a log that it has refused.

import { Refusal } from "../../api/client";
import type { Schemas } from "../../api/types";
import { t, type Message } from "../../i18n/translate";

export type ReadingChoice = Schemas["ReadingChoice"];
export type Parameter = ReadingChoice["parameters"][number];

export const FIELD_NAMES: Record<string, Message> = {
  person_id: "Person",
  card_id: "Card",
  timestamp: "Time",
  date: "Date",
  direction: "Direction",
  zone_id: "Zone",
  device_id: "Device",
  start: "Start of the visit",
  end: "End of the visit",
  duration: "Length of the visit",
  count: "Number inside",
  in: "Number of entries",
  out: "Number of exits",
  in_total: "Running total of entries",
  out_total: "Running total of exits",
  people: "Number who crossed",
};

/** What a choice leaves for the user to fill in. */
export type Blank = "date" | "person_id";

const BLANKS = new Map<string, Blank>([
  ["date=YYYY-MM-DD", "date"],
  ["person_id=NAME", "person_id"],
]);

export const blankIn = ({ name, value }: Parameter) => (name === "set" ? BLANKS.get(value) : undefined);

/** Leaves out a choice that adds nothing to `given`, since the same refusal would follow it. */
export function choicesIn(error: unknown, given: Parameter[]): ReadingChoice[] {
  const isNew = ({ name, value }: Parameter) =>
    !given.some((old) => old.name === name && old.value === value);
  const choices = error instanceof Refusal ? (error.problem.choices ?? []) : [];
  return choices.filter((choice) => choice.parameters.some(isNew));
}

/** The choice's parameters, once all of its blanks have a value. */
export function filledIn(choice: ReadingChoice, values: Partial<Record<Blank, string>>) {
  const parameters: Parameter[] = [];
  for (const parameter of choice.parameters) {
    const blank = blankIn(parameter);
    if (blank && !values[blank]) return undefined;
    parameters.push(blank ? { name: "set", value: `${blank}=${values[blank]}` } : parameter);
  }
  return parameters;
}

const SENTENCES = new Map<string, Message>([
  ["alternate true", "People punch in and out in turn"],
  ["anonymous true", "The rows name nobody"],
  ["date_order dmy", "The day comes first in dates"],
  ["date_order mdy", "The month comes first in dates"],
  ["date_order ymd", "The year comes first in dates"],
  ["set direction=in", "Every row is an entry"],
  ["set device_id=counter", "Each zone has one counter"],
  ["set date=YYYY-MM-DD", "You give the date"],
  ["set person_id=NAME", "All rows are one person’s, whom you name"],
]);

/** `source` is a heading or a number, or one of them in braces before a unit or a time's offset. */
function describeColumn(field: string, source: string): string {
  const [, reference = source, suffix] = /^\{([^{}]+)\} (.+)$/.exec(source) ?? [];
  const column = /^\d+$/.test(reference)
    ? t("column {number}", { number: reference })
    : t("column “{heading}”", { heading: reference });
  const values = { field: FIELD_NAMES[field] ? t(FIELD_NAMES[field]) : field, column };
  if (!suffix) return t("{field}: {column}", values);
  if (suffix === "min") return t("{field}: {column}, in minutes", values);
  if (suffix === "h") return t("{field}: {column}, in hours", values);
  return t("{field}: {column}, in {zone}", { ...values, zone: `UTC${suffix === "Z" ? "" : suffix}` });
}

function describeParameter({ name, value }: Parameter): string {
  const sentence = SENTENCES.get(`${name} ${value}`);
  if (sentence) return t(sentence);
  if (name === "in") return t("“{word}” means in", { word: value });
  if (name === "out") return t("“{word}” means out", { word: value });
  const [, field, source] = /^(\w+)=(.+)$/.exec(value) ?? [];
  if (name !== "map" || !field || !source) return `${name}: ${value}`;
  const text = describeColumn(field, source);
  return field === "duration" && !source.includes("{")
    ? t("{text}, in seconds unless the file names a unit", { text })
    : text;
}

/** What the parameters do, in the reader's language. */
export function describe(parameters: Parameter[]): string {
  return parameters.map(describeParameter).join(" · ");
}
