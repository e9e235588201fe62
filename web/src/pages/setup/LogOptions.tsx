// What the user says about a log unasked, and the parameters that it makes.

import { X } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { t, type Message } from "../../i18n/translate";
import { Advanced, Input, Select, type Option } from "../../ui/fields";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { FIELD_NAMES, type Parameter } from "./choices";
import { mapOf, Questions, type Answers } from "./Columns";
import { PLAIN_READING, ReadingFields, type Reading } from "./upload";

interface Filter {
  column: string;
  keeps: boolean;
  value: string;
}

export interface Options {
  reading: Reading;
  sheet: string;
  zoneId: string;
  kind: string;
  usesLayout: boolean;
  columns: Answers;
  durationUnit: string;
  words: Answers;
  filters: Filter[];
}

export const NO_OPTIONS: Options = {
  reading: PLAIN_READING,
  sheet: "",
  zoneId: "",
  kind: "",
  usesLayout: true,
  columns: {},
  durationUnit: "",
  words: {},
  filters: [],
};

/** What the server has told of the file so far. */
export interface Facts {
  headings?: string[];
  sheets?: string[];
  layout?: string | null;
}

const conditionOf = ({ column, keeps, value }: Filter) => `${column}${keeps ? "=" : "!="}${value}`;

export function parametersOf(options: Options): Parameter[] {
  const { columns, durationUnit, kind } = options;
  const duration = columns.duration && durationUnit && `{${columns.duration}} ${durationUnit}`;
  const values: Record<string, string | string[]> = {
    ...options.reading,
    ...options.words,
    sheet: options.sheet,
    layout: options.usesLayout ? "" : "none",
    map: mapOf({ ...columns, ...(duration && { duration }) }),
    set: mapOf({ zone_id: options.zoneId, direction: kind === "entries" ? "in" : "" }),
    where: options.filters.map(conditionOf),
    anonymous: kind === "anonymous" ? "true" : "",
    alternate: kind === "alternate" ? "true" : "",
  };
  return Object.entries(values).flatMap(([name, all]) =>
    [all].flat().flatMap((value) => (value ? { name, value } : [])),
  );
}

/** A column goes by its number if its heading is empty or repeated, or would be read as something else. */
function columnOptions(headings: string[]): Option[] {
  return headings.map((heading, index) => {
    const isPlain = /\p{L}/u.test(heading) && !/[{}=]|[!<>~^*]$/.test(heading);
    const number = String(index + 1);
    return isPlain && headings.indexOf(heading) === headings.lastIndexOf(heading)
      ? [heading, heading]
      : [number, `${t("column {number}", { number })} ${heading}`.trim()];
  });
}

/** A list where the server has named the options, and otherwise a text field. */
function SelectOrText(props: {
  label: string;
  none: string;
  options: Option[];
  value: string;
  onChange: (value: string) => void;
}) {
  const { label, none, options, value, onChange } = props;
  return options.length ? (
    <Select label={label} value={value} onChange={onChange} options={[["", none], ...options]} />
  ) : (
    <Input
      label={label}
      placeholder={none}
      initial={value}
      onChange={(event) => onChange(event.currentTarget.value.trim())}
    />
  );
}

function describeFilter({ column, keeps, value }: Filter): string {
  const message: Message = keeps
    ? "Only rows where “{column}” is {value}"
    : "Without rows where “{column}” is {value}";
  return t(message, { column, value: value ? `“${value}”` : t("empty") });
}

function Filters(props: { columns: Option[]; filters: Filter[]; onChange: (filters: Filter[]) => void }) {
  const { columns, filters, onChange } = props;
  const [keeps, setKeeps] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const without = (filter: Filter) => filters.filter((each) => conditionOf(each) !== conditionOf(filter));
  const add = (event: SubmitEvent) => {
    event.preventDefault();
    const data = new FormData(form.current!);
    const text = (name: string) => (data.get(name) as string).trim();
    const filter = { column: text("column"), keeps, value: text("value") };
    onChange([...without(filter), filter]);
  };
  const remove = (filter: Filter) => {
    onChange(without(filter));
    form.current?.querySelector("button")?.focus();
  };
  const column = { label: t("Column"), name: "column", required: true };
  return (
    <fieldset>
      <legend>{t("Rows to leave out")}</legend>
      <form ref={form} class="picker" onSubmit={add}>
        <Select
          label={t("Rule")}
          value={keeps ? "keep" : ""}
          onChange={(rule) => setKeeps(rule === "keep")}
          options={[
            ["", t("Leave out if")],
            ["keep", t("Keep only if")],
          ]}
        />
        {columns.length ? (
          <Select {...column} options={[["", t("Choose…")], ...columns]} />
        ) : (
          <Input {...column} />
        )}
        <Input label={t("Has the value")} name="value" />
        <button class="button">{t("Add the rule")}</button>
      </form>
      <div aria-live="polite">
        {filters.map((filter) => (
          <div key={conditionOf(filter)} class="actions">
            <span class="grow">{describeFilter(filter)}</span>
            <button
              type="button"
              class="icon-button"
              aria-label={t("Remove {name}", { name: describeFilter(filter) })}
              onClick={() => remove(filter)}
            >
              <X />
            </button>
          </div>
        ))}
      </div>
    </fieldset>
  );
}

export function LogOptions(props: { facts: Facts; value: Options; onChange: (options: Options) => void }) {
  const { facts, value: options } = props;
  const update = (changed: Partial<Options>) => props.onChange({ ...options, ...changed });
  const columns = columnOptions(facts.headings ?? []);
  const sheets = (facts.sheets ?? []).map((name): Option => [name, name]);
  const sheet = (
    <SelectOrText
      label={t("Only this sheet")}
      none={t("Automatic")}
      options={sheets}
      value={options.sheet}
      onChange={(name) => update({ sheet: name })}
    />
  );
  return (
    <>
      <div class="picker">
        <ReadingFields value={options.reading} onChange={(reading) => update({ reading })} />
        <ZoneSelect
          label={t("Zone")}
          none={t("Automatic")}
          value={options.zoneId}
          onChange={(zoneId) => update({ zoneId })}
        />
        <Select
          label={t("Each row is")}
          value={options.kind}
          onChange={(kind) => update({ kind })}
          options={[
            ["", t("Automatic")],
            ["entries", t("An entry")],
            ["alternate", t("In and out by turns")],
            ["anonymous", t("An unnamed person")],
          ]}
        />
        {sheets.length > 1 && sheet}
      </div>
      <Advanced>
        <fieldset>
          <legend>{t("Which column holds what")}</legend>
          {!columns.length && (
            <p class="muted small">{t("If a column is not recognised, give its heading or its number.")}</p>
          )}
          <div class="picker">
            {Object.entries(FIELD_NAMES).map(([field, name]) => (
              <SelectOrText
                key={field}
                label={t(name)}
                none={t("Automatic")}
                options={columns}
                value={options.columns[field] ?? ""}
                onChange={(column) => update({ columns: { ...options.columns, [field]: column } })}
              />
            ))}
            {options.columns.duration && (
              <Select
                label={t("Unit of the length")}
                value={options.durationUnit}
                onChange={(durationUnit) => update({ durationUnit })}
                options={[
                  ["", t("The file’s, else seconds")],
                  ["min", t("minutes")],
                  ["h", t("hours")],
                ]}
              />
            )}
          </div>
        </fieldset>
        <Questions
          asked={{ in: "The file’s word for in", out: "The file’s word for out" }}
          answers={options.words}
          onChange={(words) => update({ words })}
        />
        {sheets.length <= 1 && sheet}
        <Filters columns={columns} filters={options.filters} onChange={(filters) => update({ filters })} />
      </Advanced>
      {(facts.layout || !options.usesLayout) && (
        <label class="check">
          <input
            type="checkbox"
            checked={options.usesLayout}
            onChange={(event) => update({ usesLayout: event.currentTarget.checked })}
          />
          <span>
            {t("Read it as the known export “{layout}”", { layout: facts.layout ?? "" })}
            <span class="muted small">{t("Turn this off if the file is something else.")}</span>
          </span>
        </label>
      )}
    </>
  );
}
