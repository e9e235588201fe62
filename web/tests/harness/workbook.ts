import { gzipSync } from "node:zlib";

/** Little-endian numbers of four bytes each. */
const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);

/** An uncompressed zip. */
function zip(files: Record<string, string>): Buffer {
  let body = Buffer.alloc(0);
  let directory = Buffer.alloc(0);
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)];
    const checksum = gzipSync(data).subarray(-8, -4);
    const sizes = words(data.length, data.length, name.length);
    const header = Buffer.concat([Buffer.from([20, 0]), words(0, 0), checksum, sizes]);
    const place = Buffer.concat([Buffer.alloc(10), words(body.length)]);
    directory = Buffer.concat([directory, words(0x02014b50), Buffer.from([20, 0]), header, place, name]);
    body = Buffer.concat([body, words(0x04034b50), header, name, data]);
  }
  const count = Object.keys(files).length;
  const end = words(0x06054b50, 0, count * 0x10001, directory.length, body.length);
  return Buffer.concat([body, directory, end, Buffer.alloc(2)]);
}

/** An xlsx file. Each sheet is given as lines of plain text with commas between the cells. */
export function workbook(sheets: Record<string, string[]>): Buffer {
  const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const each = (write: (name: string, n: number) => string) => Object.keys(sheets).map(write).join("");
  const cell = (text: string) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const row = (line: string) => `<row>${line.split(",").map(cell).join("")}</row>`;
  const relation = (id: string, type: string, target: string) =>
    `<Relationship Id="${id}" Type="${RELATIONS}/${type}" Target="${target}"/>`;
  const list = each((name, n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="s${n}"/>`);
  const relations = each((_, n) => relation(`s${n}`, "worksheet", `worksheets/${n}.xml`));
  return zip({
    "_rels/.rels": `<Relationships>${relation("book", "officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${RELATIONS}"><sheets>${list}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${relations}</Relationships>`,
    ...Object.fromEntries(
      Object.values(sheets).map((lines, n) => [
        `xl/worksheets/${n}.xml`,
        `<worksheet><sheetData>${lines.map(row).join("")}</sheetData></worksheet>`,
      ]),
    ),
  });
}
