// node api-types.mjs writes generated/api.ts: the types of the server's OpenAPI document.
//
// Only the type checker reads that file. It lies outside src/, where any change makes CMake build the dashboard again.

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";
import { parse } from "smol-toml";

const web = dirname(fileURLToPath(import.meta.url));
const sources = join(web, "../src/api/openapi");

const isTable = (value) => typeof value === "object" && !Array.isArray(value);

/** Merges as the server does for /openapi.json: tables key by key, while any other value replaces the old one. */
function merge(target, patch) {
  for (const [key, value] of Object.entries(patch)) {
    target[key] = isTable(value) ? merge(isTable(target[key]) ? target[key] : {}, value) : value;
  }
  return target;
}

const document = {};
for (const name of (await readdir(sources)).filter((name) => name.endsWith(".toml")).sort()) {
  try {
    merge(document, parse(await readFile(join(sources, name), "utf8")));
  } catch (error) {
    console.error(`${join(sources, name)}: ${error.message}`);
    process.exit(1);
  }
}

const types = await openapiTS(document);
await mkdir(join(web, "generated"), { recursive: true });
await writeFile(join(web, "generated/api.ts"), COMMENT_HEADER + astToString(types));
