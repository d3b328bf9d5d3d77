"""Run one page of the manual in the working folder: `python -m tests.manual PAGE`.

Python blocks share one namespace. A block with title="name" is saved as that file, and run by pytest if
it is a test. Shell lines that start with `guard3d` are run. A text block straight after a block is what
that block prints, give or take its decimal numbers, which may differ between platforms.
"""

import io
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?', re.M | re.S)


def run_module(*arguments):
    finished = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True)
    assert finished.returncode == 0, f"{arguments}\n{finished.stdout}{finished.stderr}"
    return finished.stdout


def run_command(line):
    words = shlex.split(line, comments=True)
    if words[1:2] in (["play"], ["replay"]) and not {"--screenshot", "--verify"} & set(words):
        words += ["--screenshot", "window.png"] + ["--seconds", "1"] * ("--seconds" not in words)
    return run_module(*words)


def run_block(language, title, code, names):
    if title:
        Path(title).write_text(code, encoding="utf-8")
        return run_module("pytest", "-q", title) if title.startswith("test_") else ""
    if language == "sh":
        return "".join(run_command(line) for line in code.splitlines() if line.startswith("guard3d "))
    with redirect_stdout(io.StringIO()) as printed:
        if language == "python":
            exec(compile(code, "a block of the manual", "exec"), names)
    return printed.getvalue()


def roughly(text):
    return re.sub(r"\d+\.\d+", "#", text).split()


if __name__ == "__main__":
    for language, title, code, shown in BLOCK.findall(Path(sys.argv[1]).read_text(encoding="utf-8")):
        printed = run_block(language, title, code, globals())
        assert not shown or roughly(printed) == roughly(shown), (
            f"the page shows\n{shown}but\n{code}prints\n{printed}"
        )
