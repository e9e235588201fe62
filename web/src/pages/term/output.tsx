// Taking a view away, as a file or on paper.

import { signal } from "@preact/signals";
import { Download, Printer } from "lucide-preact";
import { saveTable, type Cell } from "../../api/download";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import type { Days } from "./query";

/** While this holds, tables have all their rows. */
export const printing = signal(false);
addEventListener("beforeprint", () => (printing.value = true));
addEventListener("afterprint", () => (printing.value = false));

function printAll() {
  printing.value = true;
  // `print` blocks, so the rows must be drawn first.
  setTimeout(print);
}

export function OutputButtons({ name, days, table }: { name: string; days: Days; table: () => Cell[][] }) {
  const site = useSite();
  return (
    <>
      <button
        class="button"
        onClick={() => saveTable(table(), [site.id, name, days.first, days.last].join("-"))}
      >
        <Download />
        {t("Export")}
      </button>
      <button class="button" onClick={printAll}>
        <Printer />
        {t("Print")}
      </button>
    </>
  );
}
