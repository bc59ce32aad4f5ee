"""The completion for bash. It works with the bash-completion package, and without."""

from .commands import Argument, Command

FUNCTION = r"""
_inquest() {
  local current=${COMP_WORDS[COMP_CWORD]} command='' flag='' word i
  local commands flags operand offer
  _inquest_command ''
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ -n $flag ]]; then
      # bash splits --flag=value and host:port into three words.
      [[ $word == [=:] || ${COMP_WORDS[i + 1]} == [=:] ]] || flag=''
    elif [[ $word == -?* && $word != -- ]]; then
      _inquest_value "$command" "$word" && flag=$word
    elif [[ " $commands " == *" $word "* ]]; then
      command=${command:+$command }$word
      _inquest_command "$command"
    elif [[ $operand == command ]]; then
      [[ $word == -- ]] && ((i++))
      if declare -F _command_offset >/dev/null; then
        _command_offset "$i"
        return
      fi
      flags=''
      ((i == COMP_CWORD)) || operand=file
      break
    fi
  done

  if [[ -n $flag ]]; then
    _inquest_value "$command" "$flag"
    [[ $current == = ]] && current=''
  elif [[ $current == -* ]]; then
    offer="choice $flags"
  elif [[ -n $commands ]]; then
    offer="choice $commands"
  else
    offer=$operand
  fi

  COMPREPLY=()
  case $offer in
    choice*) mapfile -t COMPREPLY < <(compgen -W "${offer#choice}" -- "$current") ;;
    command) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
    file) compopt -o default ;;
    folder) compopt -o dirnames ;;
  esac
}

complete -F _inquest inquest
"""


def bash_completion(top: Command) -> str:
    lines = ["# Completes inquest's commands and flags.", "# shellcheck shell=bash disable=SC2209", ""]
    lines += ["_inquest_command() {", "  case $1 in"]
    for command in top.walk():
        children = " ".join(child.words[-1] for child in command.children)
        flags = " ".join(flag.name for flag in command.flags)
        operand = command.positionals[0].kind if command.positionals else "text"
        lines.append(f"    '{' '.join(command.words)}') commands='{children}' operand={operand} flags='{flags}' ;;")
    lines += ["  esac", "}", "", "# Fails for a flag that takes no value.", "_inquest_value() {", '  case "$1 $2" in']
    for offer, patterns in _patterns_by_offer(top).items():
        lines.append(f"    {' | '.join(patterns)}) offer='{offer}' ;;")
    lines += ["    *) return 1 ;;", "  esac", "}", FUNCTION]
    return "\n".join(lines)


def _patterns_by_offer(top: Command) -> dict[str, list[str]]:
    patterns: dict[str, list[str]] = {}
    for command in top.walk():
        for flag in (flag for flag in command.flags if flag.value):
            patterns.setdefault(_offer(flag), []).extend(f"'{' '.join(command.words)} {name}'" for name in flag.names)
    return patterns


def _offer(flag: Argument) -> str:
    return " ".join([flag.kind, *flag.choices])
