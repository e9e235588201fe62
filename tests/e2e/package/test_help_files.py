"""The installed manual page and completions, held to the binary's --help and tried in real shells."""

import contextlib
import os
import pty
import re
import select
import shlex
import subprocess

import pytest

from harness import PATIENCE_SECONDS
from installing import output_of

BASH = "share/bash-completion/completions/headcount"
ZSH = "share/zsh/site-functions/_headcount"
FISH = "share/fish/vendor_completions.d/headcount.fish"

# What is typed, and the arguments that the shell makes of it.
TYPING = {
    "ser\t--log-le\twa\t": "serve --log-level warn",
    "prof\tsh\t--prof\tpro\t": "profile show --profiles profiles",
    "ke\tad\tann --ro\tst\t": "keys add ann --role staff",
    "rep\tdoo\t--form\tht\t": "report doors.csv --format html",
    "status --format=j\t": "status --format=json",
    "serve --listen 127.0.0.1:80 --conf\tpro\t": "serve --listen 127.0.0.1:80 --config profile",
    "send cro\t3 1 --zone doo\t": "send crossings 3 1 --zone doo",
}


@pytest.fixture(scope="module")
def commands(binary):
    """{"headcount profile": (its subcommands, its flags)} for every command."""
    found, waiting = {}, [[]]
    while waiting:
        words = waiting.pop()
        text = output_of(binary, *words, "--help")
        listing = text.partition("\nSubcommands:\n")[2].partition("\n\n")[0]
        children = set(re.findall(r"^  (\S+)", listing, re.M))
        flags = set(",".join(re.findall(r"^  (-\S+)", text, re.M)).split(","))
        found[" ".join(["headcount", *words])] = children, flags
        waiting += [[*words, child] for child in children]
    assert "--topic" in found["headcount profile test"][1]
    return found


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profile.toml").touch()
    (tmp_path / "doors.csv").touch()
    return tmp_path


@contextlib.contextmanager
def terminal(command, folder):
    """Gives a function that types a line there, and returns what was then printed between << and >>."""
    ours, theirs = pty.openpty()
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb", "PS1": "ready% "}
    shell = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, env=variables, stdin=theirs,
                             stdout=theirs, stderr=theirs)

    def read_until(pattern):
        screen = ""
        while not (match := re.search(pattern, screen, re.S)):
            assert select.select([ours], [], [], PATIENCE_SECONDS)[0], screen
            screen += os.read(ours, 4096).decode(errors="replace")
        return match

    def type_line(line):
        os.write(ours, f"{line}\n".encode())
        return read_until(r"<<(.*)>>.*ready")[1]

    try:
        read_until("ready")
        yield type_line
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)


def test_the_manual_page_is_sound_and_has_each_command_with_its_flags(prefix, commands, binary):
    page = prefix / "share/man/man1/headcount.1"
    assert output_of("mandoc", "-T", "lint", "-W", "warning", page) == ""
    text = re.sub(".\b", "", output_of("mandoc", "-T", "ascii", "-O", "width=200", page))
    heads_and_bodies = re.split(r"^   (headcount[a-z -]*) \[OPTIONS\].*$", text, flags=re.M)
    bodies = dict(zip(["headcount", *heads_and_bodies[1::2]], heads_and_bodies[::2]))
    assert bodies.keys() == commands.keys()
    for name, (_, flags) in commands.items():
        listed = set(re.findall(r"^ {7}(--[\w-]+)", bodies[name], re.M))
        assert listed >= flags - {"-h", "--help"}, name

    assert re.search(r"Default: http://127.0.0.1:8080. +Variable: HEADCOUNT_URL", bodies["headcount status"])
    assert "headcount serve --demo" in bodies["headcount serve"]
    assert "--map FIELD=COLUMN" in bodies["headcount report"]
    assert output_of(binary, "--version").strip() in text
    assert f"{prefix}/share/doc/headcount/README.md" in " ".join(text.split())


def offered_by_bash(prefix, line):
    words = line.split(" ")
    script = f"""source {shlex.quote(str(prefix / BASH))}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _headcount headcount {shlex.join([words[-1], words[-2]])}
        printf '%s\\n' "${{COMPREPLY[@]}}" """
    return set(output_of("bash", "-uc", script).split())


def offered_by_fish(prefix, line, folder=None):
    script = f"source {shlex.quote(str(prefix / FISH))}; complete --do-complete {shlex.quote(line)}"
    offers = output_of("fish", "--no-config", "-c", script, cwd=folder)
    return {offer.partition("\t")[0] for offer in offers.splitlines()}


@pytest.mark.parametrize("offered", [offered_by_bash, offered_by_fish])
def test_a_shell_offers_exactly_each_commands_flags_and_subcommands(prefix, commands, offered):
    for name, (children, flags) in commands.items():
        assert offered(prefix, f"{name} -") == flags, name
        if children:
            assert offered(prefix, f"{name} ") == children, name


def test_zshs_completion_has_exactly_each_commands_flags_and_subcommands(prefix, commands):
    bodies = dict(re.findall(r"^_(\S+)\(\) \{\n(.*?)^\}", (prefix / ZSH).read_text(), re.M | re.S))
    assert {
        name.replace("_", " "): (set(re.findall(r"([\w-]+)\) _headcount", body)),
                                 set(re.findall(r"'\*(-[\w-]+)", body)))
        for name, body in bodies.items()
    } == commands


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_tab_completes_commands_flags_values_and_paths(prefix, folder, shell):
    command, setup = {
        "bash": (["bash", "--norc"], f"source '{prefix / BASH}'"),
        "zsh": (["zsh", "-f"], f"fpath=('{(prefix / ZSH).parent}' $fpath); autoload compinit; compinit -uD"),
    }[shell]
    with terminal(command, folder) as type_line:
        assert type_line(f"""{setup}; headcount() {{ echo "<""<$*>"">"; }}; headcount set""") == "set"
        for keys, expected in TYPING.items():
            # The shells differ in what they put after a flag and after a folder.
            line = type_line(f"headcount {keys}")
            assert line.replace("=", " ").rstrip("/") == expected.replace("=", " ")


def test_fish_completes_values_and_paths(prefix, folder):
    assert offered_by_fish(prefix, "headcount serve --log-level w") == {"warn"}
    assert offered_by_fish(prefix, "headcount report doo", folder) == {"doors.csv"}
    assert offered_by_fish(prefix, "headcount serve --profiles pro", folder) == {"profiles/"}
    assert offered_by_fish(prefix, "headcount status --zone doo", folder) == set()
