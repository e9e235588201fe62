// node write.mjs BINARY VERSION DOCS OUTDIR writes the manual page and the completions of that binary.
// DOCS is the folder that the page names for the documentation.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { URL } from "node:url";
import { bashCompletion } from "./bash.mjs";
import { commandsOf } from "./commands.mjs";
import { fishCompletion } from "./fish.mjs";
import { manPage } from "./man.mjs";
import { zshCompletion } from "./zsh.mjs";

if (process.argv.length !== 6) {
  console.error("usage: node write.mjs BINARY VERSION DOCS OUTDIR");
  process.exit(2);
}
const [binary, VERSION, DOCS, outdir] = process.argv.slice(2);
const epoch = process.env.SOURCE_DATE_EPOCH;
const DATE = new Date(epoch ? epoch * 1000 : Date.now()).toISOString().slice(0, 10);

const commands = commandsOf(binary);
const frame = readFileSync(new URL("headcount.1.in", import.meta.url), "utf8");
writeFileSync(join(outdir, "headcount.1"), manPage(commands, frame, { DATE, VERSION, DOCS }));
writeFileSync(join(outdir, "headcount"), bashCompletion(commands));
writeFileSync(join(outdir, "_headcount"), zshCompletion(commands));
writeFileSync(join(outdir, "headcount.fish"), fishCompletion(commands));
