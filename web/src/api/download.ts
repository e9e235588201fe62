import { request } from "./client";

export type Cell = string | number | null;

function save(content: Blob, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = `${name}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Saves a list as a CSV file. `url` has its other parameters, and no `limit`, so that the list is whole. */
export async function downloadCsv(url: string, name: string) {
  const response = await request(`${url}${url.includes("?") ? "&" : "?"}format=csv`, { timeoutMs: 600_000 });
  save(await response.blob(), name);
}

/** As the server writes it: text that a spreadsheet would run as a formula gets an apostrophe first. */
function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(cell) ? `'${cell}` : cell;
  return /[,;\t"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Saves the page's own rows as a CSV file. Its byte order mark tells Excel that it is UTF-8. */
export function saveTable(rows: Cell[][], name: string) {
  const lines = rows.map((cells) => `${cells.map(csvCell).join(",")}\r\n`);
  save(new Blob(["\uFEFF", ...lines], { type: "text/csv" }), name);
}
