// Completion for zsh: a function for each command.

import { nameOf } from "./commands.mjs";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const plain = (text) => text.replace(/[\\:[\]]/g, "\\$&");
const functionOf = (command) => `_${nameOf(command).replaceAll(" ", "_")}`;

function valueSpec({ shape, path, choices }) {
  const action = { file: "_files", folder: "_files -/" }[path] ?? `(${choices.join(" ")})`;
  return `:${plain(shape)}:${action}`;
}

// The help does not say which flags may be repeated, so all are offered again.
const optionSpecs = ({ names, value, text }) =>
  names.map((name) => `*${name}${value ? "=" : ""}[${plain(text)}]${value ? valueSpec(value) : ""}`);

function branches(children) {
  return `
  case $state in
    command)
      local -a commands=(
${children.map((child) => `        ${quoted(`${child.words.at(-1)}:${child.summary}`)}`).join("\n")}
      )
      _describe command commands
      ;;
    rest)
      case $words[1] in
${children.map((child) => `        ${child.words.at(-1)}) ${functionOf(child)} ;;`).join("\n")}
      esac
      ;;
  esac`;
}

function commandFunction(command) {
  const { options, positionals, children } = command;
  const specs = [
    ...options.flatMap(optionSpecs),
    ...positionals.map((positional) => (positional.many ? "*" : "") + valueSpec(positional)),
    ...(children.length ? [": :->command", "*:: :->rest"] : []),
  ];
  return `${functionOf(command)}() {
  local context state state_descr line
  local -A opt_args
  ${["_arguments", ...specs.map(quoted)].join(" \\\n    ")}${children.length ? branches(children) : ""}
}
`;
}

export const zshCompletion = (commands) => `#compdef headcount
# Completion for headcount, made from its --help.

${commands.map(commandFunction).join("\n")}
_headcount "$@"
`;
