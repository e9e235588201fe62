import { language } from "../app/preferences";
import { chinese } from "./zh";

/** A message is its own English text, so one that lacks a translation does not compile. */
export type Message = keyof typeof chinese;

export function locale(): string {
  return language.value === "zh" ? "zh-CN" : "en-GB";
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

/** Both languages group digits alike. A figure that is not known yet is a dash, never 0. */
export function number(value: number | null | undefined): string {
  return value == null ? "–" : numbers.format(value);
}

/** Fills in `{name}`. English of the form "one|many" goes by the value `n`. */
export function t(message: Message, values: Record<string, string | number> = {}): string {
  const forms = (language.value === "zh" ? chinese[message] : message).split("|");
  return (values.n === 1 ? forms[0]! : forms.at(-1)!).replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values[name] ?? "";
    return typeof value === "number" ? number(value) : value;
  });
}
