// Completion for bash. It needs nothing of the bash-completion package.

import { nameOf } from "./commands.mjs";

const offerOf = ({ path, choices }) => (path ? `path='${path}'` : `words='${choices.join(" ")}'`);

function commandCase(command) {
  const { children, options, positionals } = command;
  const first = [...children.map((child) => child.words.at(-1)), ...(positionals[0]?.choices ?? [])];
  const path = positionals.find((positional) => positional.path)?.path ?? "";
  const flags = options.flatMap((option) => option.names);
  return `    '${nameOf(command)}')
      case $previous in
${options
  .filter((option) => option.value)
  .map(({ names, value }) => `        ${names.join(" | ")}) ${offerOf(value)} ;;\n`)
  .join("")}        *) flags='${flags.join(" ")}' words='${first.join(" ")}' path='${path}' ;;
      esac
      ;;`;
}

export const bashCompletion = (commands) => `# Completion for headcount, made from its --help.

_headcount() {
  local command=headcount current=$2 previous=\${COMP_WORDS[COMP_CWORD - 1]} word flags='' words='' path=''
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$command $word" in
${commands
  .slice(1)
  .map((command) => `      '${nameOf(command)}') command+=" $word" ;;`)
  .join("\n")}
    esac
  done
  # bash makes three words of --flag=value.
  if [[ \${COMP_WORDS[COMP_CWORD]} == = ]]; then
    current=''
  elif [[ $previous == = ]]; then
    previous=\${COMP_WORDS[COMP_CWORD - 2]}
  fi

  case $command in
${commands.map(commandCase).join("\n")}
  esac

  if [[ -n $flags && ($current == -* || -z $words$path) ]]; then
    words=$flags path=''
  fi
  if [[ -z $path ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  elif [[ $path == folder ]]; then
    compopt -o dirnames
  else
    compopt -o default
  fi
}

complete -F _headcount headcount
`;
