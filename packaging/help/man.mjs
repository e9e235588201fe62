// The manual page, in man(7) macros.

const escaped = (text) =>
  text
    .replaceAll("\\", "\\e")
    .replaceAll("-", "\\-")
    .replaceAll("'", "\\(aq")
    .replace(
      /[^\n -~]/gu,
      (letter) => `\\[u${letter.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`,
    )
    .replace(/^\./, "\\&.");
const bold = (text) => `\\fB${escaped(text)}\\fR`;
const italic = (text) => `\\fI${escaped(text)}\\fR`;
const sentence = (text) => escaped(text.endsWith(".") ? text : `${text}.`);

function optionLines({ names, value, fallback, required, variable, text }) {
  return [
    ".TP",
    names.map(bold).join(", ") + (value ? ` ${italic(value.shape)}` : ""),
    sentence(text),
    ...(required ? ["Required."] : []),
    ...(fallback ? [`Default: ${bold(fallback)}.`] : []),
    ...(variable ? [`Variable: ${bold(variable)}.`] : []),
  ];
}

function groupLines({ heading, options }) {
  const own = options.filter(({ names }) => !names.includes("--help"));
  return [...(heading === "Options" ? [] : [".PP", escaped(`${heading}:`)]), ...own.flatMap(optionLines)];
}

function commandLines(command) {
  const { usage, summary, positionals, groups, examples, notes } = command;
  return [
    `.SS "${escaped(usage)}"`,
    sentence(summary),
    ...positionals.flatMap(({ shape, text }) => [".TP", italic(shape), sentence(text)]),
    ...groups.flatMap(groupLines),
    ...(examples.length ? [".PP", "Examples:", ".RS 2", ".EX", ...examples.map(escaped), ".EE", ".RE"] : []),
    ...notes.flatMap((lines) => [".PP", ...lines.map(escaped)]),
  ];
}

/** `frame` is the page around the generated parts, with a line @NAME@ for each. */
export function manPage([program, ...commands], frame, fields) {
  const parts = {
    ...Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, [text]])),
    OPTIONS: program.options.flatMap(optionLines),
    OVERVIEW: program.children.flatMap((child) => [".TP 12", bold(child.words[0]), sentence(child.summary)]),
    COMMANDS: commands.flatMap(commandLines),
  };
  return frame.replace(/@([A-Z]+)@/g, (_, name) => parts[name].join("\n"));
}
