import { param, setParams } from "../../app/router";
import { t } from "../../i18n/translate";
import { isDay } from "../../time/days";
import { Input, Select, type Option } from "../../ui/fields";
import { RECENT, type TermQuery } from "./query";

function DayInput({ label, name }: { label: string; name: "from" | "to" }) {
  return (
    <Input
      label={label}
      type="date"
      follows={param(name)}
      onChange={({ currentTarget }) =>
        isDay(currentTarget.value) && setParams({ [name]: currentTarget.value })
      }
    />
  );
}

export function TermFilters({ query }: { query: TermQuery }) {
  const term: Option[] = query.hasTerm ? [["term", t("This term")]] : [];
  const choose = (span: string) =>
    setParams(span ? { span, from: "", to: "" } : { span, from: query.first, to: query.last });
  return (
    <div class="filters term-filters">
      <Select
        label={t("Time span")}
        value={query.span}
        onChange={choose}
        options={[
          ...term,
          ...[...RECENT].map(([id, title]): Option => [id, t(title)]),
          ["", t("Other days")],
        ]}
      />
      <Input
        label={t("Threshold, in %")}
        type="number"
        min={1}
        max={100}
        step="any"
        follows={String(query.threshold)}
        onChange={({ currentTarget }) => setParams({ below: currentTarget.value })}
      />
      {!query.span && <DayInput label={t("First day")} name="from" />}
      {!query.span && <DayInput label={t("Last day")} name="to" />}
    </div>
  );
}
