// The pages translate the server's errors and alerts by their codes. These tests read the codes from its source.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PROBLEMS } from "../src/api/problems";
import { chinese } from "../src/i18n/zh";
import { ALERT_KINDS } from "../src/pages/why/alertKinds";
import { expect, test } from "./harness/fixtures";

const SOURCE = fileURLToPath(new URL("../../src", import.meta.url));
/** It only prints to a terminal. */
const COMMAND_LINE = ["cli"];

const source = readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .filter((path) => /\.[ch]pp$/.test(path) && !COMMAND_LINE.includes(path.split("/")[0]!))
  .map((path) => readFileSync(join(SOURCE, path), "utf8"))
  .join("\n");

/** The words that the patterns capture in the source. A constant stands for its value. */
function wordsAt(...patterns: RegExp[]): string[] {
  const valueOf = (word: string) =>
    /^k[A-Z]/.test(word) ? (new RegExp(`\\b${word} = "(\\w+)"`).exec(source)?.[1] ?? word) : word;
  const words = patterns.flatMap((pattern) =>
    [...source.matchAll(pattern)].flatMap((match) => match.slice(1)),
  );
  return [...new Set(words.map(valueOf))].sort();
}

const isChinese = (text: string) => /\p{Script=Han}/u.test(text);

test("every error code of the server has a Chinese text", () => {
  const codes = wordsAt(
    /\b(?:refuse|Refusal|Problem)(?: \w+)?[({]+\s*"(\w+)",/g,
    /\b(?:refuse|Refusal|Problem)[({]+\s*std::string\((?:\w+::)?(k[A-Z]\w+)\)/g,
    /\b(?:refuse|Refusal|Problem)[({][^;"]*\? "(\w+)" : "(\w+)",/g,
    /\bquestions\.push_back\(\s*\{\s*"(\w+)",/g,
    // A Problem in bare braces: as an argument, or as what a function returns.
    /\b(?:response_to|problem_response|unauthorized|reject|about|fail)\([^;"]*\{"(\w+)",/g,
    /\b(?:Refusal|Problem) \w+\([^)]*\) \{[^}]*?return \{"(\w+)",/g,
  );
  // Both ways, so that a pattern which no longer finds its codes fails too.
  expect([...PROBLEMS.keys()].sort()).toEqual(codes);
  expect([...PROBLEMS.values()].filter((message) => !isChinese(chinese[message]))).toEqual([]);
});

test("every kind of alert of the server has a Chinese text, and is in the API's description", async ({
  server,
}) => {
  const kinds = wordsAt(
    /\.kind = "(\w+)"/g,
    /\bconst std::string kind = "(\w+)"/g,
    /\.kind = std::string\((?:\w+::)?(k[A-Z]\w+)\)/g,
    /\bOpenAlerts \w+\([^;"]*"(\w+)"\)/g,
    /\breview\("(\w+)",/g,
    /\{"((?:live_state|journal)_\w+)",/g,
  );
  expect(ALERT_KINDS.map(([kind]) => kind).sort()).toEqual(kinds);
  expect(ALERT_KINDS.filter(([, , message]) => !isChinese(chinese[message]))).toEqual([]);
  const api = await server.get<{ components: { schemas: { AlertKind: { enum: string[] } } } }>(
    "/openapi.json",
  );
  expect(api.components.schemas.AlertKind.enum.sort()).toEqual(kinds);
});
