"""The completion for zsh."""

import re
import shlex

from .commands import Argument, Command

ACTIONS = {
    "file": "_files",
    "folder": "_files -/",
    "command": "{[[ $words[1] == -- ]] && shift words && ((CURRENT--)); _normal}",
    "text": " ",
}


def zsh_completion(top: Command) -> str:
    return "#compdef inquest\n\n" + "\n".join(map(_function, top.walk())) + '\n_inquest "$@"\n'


def _function_name(command: Command) -> str:
    return "_" + command.name.replace(" ", "_")


def _function(command: Command) -> str:
    specs = [_flag(name, flag) for flag in command.flags for name in flag.names]
    specs += map(_positional, command.positionals)
    before, after, options = [], [], "-S"
    if command.children:
        children = [shlex.quote(f"{child.words[-1]}:{child.summary}") for child in command.children]
        before = ["local curcontext=$curcontext state state_descr line", "local -A opt_args", "local -a children=("]
        before += [*(f"  {child}" for child in children), ")"]
        options = "-C"
        specs += ["(-):command:->command", "(-)*::argument:->argument"]
        after = ["case $state in", "  command) _describe command children ;;"]
        after += [f"  argument) _call_function - {_function_name(command)}_$words[1] ;;", "esac"]
    arguments = " \\\n    ".join([f"_arguments {options}", *map(shlex.quote, specs)])
    body = [*before, arguments + (" && return" if after else ""), *after]
    return f"{_function_name(command)}() {{\n" + "".join(f"  {line}\n" for line in body) + "}\n"


def _flag(name: str, flag: Argument) -> str:
    meaning = re.sub(r"([][\\])", r"\\\1", flag.meaning)
    repeats = "*" if flag.repeats else ""
    if not flag.value:
        return f"{repeats}{name}[{meaning}]"
    joiner = "=" if name.startswith("--") else "+"
    return f"{repeats}{name}{joiner}[{meaning}]:{'value' if flag.choices else flag.value.lower()}:{_action(flag)}"


def _positional(positional: Argument) -> str:
    if positional.kind == "command":
        return f"(-)*::command:{_action(positional)}"
    return f"{'*' if positional.repeats else ''}:{positional.name}:{_action(positional)}"


def _action(argument: Argument) -> str:
    return f"({' '.join(argument.choices)})" if argument.choices else ACTIONS[argument.kind]
