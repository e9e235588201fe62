import { request } from "./client";

/** Saves a list as one CSV file, however many pages it has. `url` already has its parameters. */
export async function downloadCsv(url: string, name: string) {
  const parts: BlobPart[] = [];
  let cursor: string | null = "";
  while (cursor !== null) {
    const page: string = `${url}${url.includes("?") ? "&" : "?"}format=csv${cursor && `&cursor=${encodeURIComponent(cursor)}`}`;
    const response = await request(page, { timeoutMs: 120_000 });
    // As bytes, because decoding would drop the byte order mark that Excel needs.
    const bytes = new Uint8Array(await response.arrayBuffer());
    parts.push(parts.length ? bytes.subarray(bytes.indexOf(10) + 1) : bytes);
    cursor = response.headers.get("Headcount-Next-Cursor");
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
