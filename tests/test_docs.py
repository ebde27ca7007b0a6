"""Runs the examples of each page, in order, in a folder that has samples/.

A `python` block runs. In a `console` block each `$ ` line runs, and the lines after it must appear
in its output in order, with `...` for any text.
A block with `title="name"` is written to that file.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.places import ROOT, SAMPLES, tool

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
NEEDS = {"genxpy compile": "ocloc", ".cpp": "icpx", "llvm-as-14": "llvm-as-14"}
_END = "\f end of a block \f"


def examples(page):
    found = BLOCK.findall(page.read_text("utf-8"))
    return [block for block in found if block[1] or block[0] in ("python", "console")]


def name(page):
    return str(page.relative_to(ROOT))


def shell(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTEST_ADDOPTS": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def run_console(text, folder):
    for entry in re.split(r"(?m)^\$ ", text.replace("\\\n", " "))[1:]:
        command, *expected = entry.rstrip("\n").split("\n")
        for sign, needed in NEEDS.items():
            if sign in command:
                tool(needed)
        done = shell(command, folder)
        failure = f"$ {command}\n{done.stdout}"
        assert done.returncode == 0 or any(line.strip() for line in expected), failure
        position = 0
        for line in filter(str.strip, expected):
            parts = [r"\s+".join(map(re.escape, part.split())) for part in line.split("...")]
            found = re.compile(".*?".join(parts), re.DOTALL).search(done.stdout, position)
            assert found, f"expected {line!r} in\n{failure}"
            position = found.end()


class Python:
    """One interpreter for a page, so that each block sees the names of those before it."""

    SERVER = f"""
import sys, traceback
names = {{"__name__": "__main__"}}
for line in sys.stdin:
    try:
        exec(eval(line), names)
        print("\\n{_END}ok", flush=True)
    except BaseException:
        print(traceback.format_exc(), "\\n{_END}failed", flush=True)
"""

    def __init__(self, folder):
        self.process = subprocess.Popen(
            [sys.executable, "-X", "utf8", "-c", self.SERVER],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, code):
        print(repr(code), file=self.process.stdin, flush=True)
        output = [""]
        while not output[-1].startswith(_END):
            output.append(self.process.stdout.readline() or f"{_END}died")
        assert output[-1] == f"{_END}ok\n", code + "".join(output)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_the_examples_of_a_page_do_what_it_says(page, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    python = Python(tmp_path)
    with python.process:
        for language, title, text in examples(page):
            if title:
                (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / title).write_text(text, "utf-8")
            elif language == "python":
                python.run(text)
            else:
                run_console(text, tmp_path)


def test_links_lead_somewhere_and_the_readme_reaches_every_page():
    links = {
        page: [
            (page.parent / target).resolve()
            for target in re.findall(r"\]\(([^)#:]+)[)#]", BLOCK.sub("", page.read_text("utf-8")))
        ]
        for page in PAGES
    }
    assert [(name(p), str(t)) for p in PAGES for t in links[p] if not t.exists()] == []
    reached = [PAGES[0]]
    for page in reached:
        reached += [t for t in dict.fromkeys(links[page]) if t in links and t not in reached]
    assert [name(page) for page in PAGES if page not in reached] == []
