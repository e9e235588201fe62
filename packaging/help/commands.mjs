// Reads the tree of commands from a binary's --help, as CLI11 prints it.

import { execFileSync } from "node:child_process";

const ROW = /^ {2}\S/;
const CONTINUATION = /^ {3,}\S/;
// Between a label and its text. Newer CLI11 also leaves two spaces within a label, after a default.
const GAP = /\S {2,}(?!\(Env:|\.\.\.|REQUIRED|Needs:|Excludes:)\S/;

/** The heading and the [label, text] rows of a paragraph that is a table, else null. */
function tableOf([heading, ...lines], column) {
  if (!heading.endsWith(":") || heading === "Examples:" || !ROW.test(lines[0] ?? "")) return null;
  const rows = [];
  lines.forEach((line, index) => {
    if (!ROW.test(line)) rows.at(-1)[1] = `${rows.at(-1)[1]} ${line.trim()}`.trim();
    // A label that is too long for its column has its text on the next line.
    else if (CONTINUATION.test(lines[index + 1] ?? "") && !GAP.test(line)) rows.push([line.trim(), ""]);
    else rows.push([line.slice(0, column).trim(), line.slice(column).trim()]);
  });
  return { heading: heading.slice(0, -1), rows };
}

/** The words of a text that begins like "table, json or csv". */
function choicesIn(text) {
  const list = /^[a-z]+(, [a-z]+)*,? or [a-z]{2,}\b/.exec(text)?.[0];
  return list?.split(/,? or |, /) ?? [];
}

function valueOf(shape, text) {
  const path = shape === "DIR" ? "folder" : ["FILE", "PATH", "DB"].includes(shape) ? "file" : null;
  return { shape, path, choices: choicesIn(text) };
}

function optionOf([printed, text]) {
  // CLI11 2.1 prints a default as "N=5", and 2.4 as "N [5] ".
  const label = printed.replace(/ \[(\S*)\] ?/, "=$1");
  const parts =
    /^(-\S+)(?: ([^ (]\S*))?( \.\.\.)?( REQUIRED)?(?: \(Env:(\w+)\))?( (?:Needs|Excludes): .*)?$/.exec(label);
  if (!parts) throw new Error(`cannot read the option "${label}"`);
  const [, names, argument, , required, variable] = parts;
  // In FIELD=COLUMN, what follows the sign is no default.
  const [, shape, fallback] = /^([^=]+(?:=[A-Z]+$)?)(?:=(.*))?$/.exec(argument ?? "") ?? [];
  const value = shape ? valueOf(shape, text) : null;
  return { names: names.split(","), value, fallback, required: Boolean(required), variable, text };
}

function positionalOf([label, text]) {
  return { ...valueOf(label.split(" ")[0], text), many: label.includes("..."), text };
}

function read(binary, words) {
  // The result must not depend on the settings of whoever installs.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("HEADCOUNT_")),
  );
  const help = execFileSync(binary, [...words, "--help"], { encoding: "utf8", env });
  const [head, ...paragraphs] = help.trim().split(/\n{2,}/);
  const [, summary, usage] = /^(.*)\nUsage: (.*)$/s.exec(head) ?? [];
  const column = /^ {2}-h,--help +/m.exec(help)?.[0].length;
  if (!usage || !column) throw new Error(`cannot read the help of "headcount ${words.join(" ")}"`);

  const command = {
    words,
    summary,
    usage,
    positionals: [],
    groups: [],
    children: [],
    examples: [],
    notes: [],
  };
  for (const lines of paragraphs.map((paragraph) => paragraph.split("\n"))) {
    const { heading, rows } = tableOf(lines, column) ?? {};
    if (heading === "Subcommands") command.children = rows.map(([name]) => read(binary, [...words, name]));
    else if (heading === "Positionals") command.positionals = rows.map(positionalOf);
    else if (rows?.[0][0].startsWith("-")) command.groups.push({ heading, options: rows.map(optionOf) });
    else if (lines[0] === "Examples:") command.examples = lines.slice(1).map((line) => line.slice(2));
    else command.notes.push(lines);
  }
  return { ...command, options: command.groups.flatMap((group) => group.options) };
}

const withDescendants = (command) => [command, ...command.children.flatMap(withDescendants)];

/** Every command, each before its subcommands. The first is the program itself, whose `words` are empty. */
export const commandsOf = (binary) => withDescendants(read(binary, []));

export const nameOf = (command) => ["headcount", ...command.words].join(" ");
