// Completion for fish.

import { nameOf } from "./commands.mjs";

const quoted = (text) => `'${text.replace(/['\\]/g, "\\$&")}'`;

function offerOf({ path, choices }) {
  if (path) return path === "file" ? "-F" : "-f -a '(__fish_complete_directories)'";
  return choices.length ? `-f -a ${quoted(choices.join(" "))}` : "-f";
}

function optionRule({ names, value, text }) {
  const flags = names.map((name) => (name.startsWith("--") ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
  return [...flags, ...(value ? ["-r", offerOf(value)] : []), "-d", quoted(text)].join(" ");
}

function commandLines(command) {
  const rules = [
    ...command.children.map((child) => `-a ${child.words.at(-1)} -d ${quoted(child.summary)}`),
    ...command.positionals.filter(({ path, choices }) => path || choices.length).map(offerOf),
    ...command.options.map(optionRule),
  ];
  return rules
    .map((rule) => `complete -c headcount -n '__headcount_is ${nameOf(command)}' ${rule}\n`)
    .join("");
}

export const fishCompletion = (commands) => `# Completion for headcount, made from its --help.

function __headcount_is
    set -l found headcount
    for word in (commandline -opc)[2..]
        switch "$found $word"
            case ${commands.slice(1).map(nameOf).map(quoted).join(" ")}
                set found "$found $word"
        end
    end
    test "$found" = "$argv"
end

complete -c headcount -f

${commands.map(commandLines).join("\n")}`;
