"""The pytest plugin: collects each `.ll` file that has a `RUN:` line which calls genxpy.

It loads in every pytest run of an environment that has genxpy, so it imports the rest late.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from genxpy.testing.checks import check_pass as check_pass  # a fixture

# Another project's lit tests, and Intel's own, are not ours to run.
_OURS = re.compile(rb"^[ \t]*;+[ \t]*RUN:(?:.*\\\r?\n)*.*(?<![-\w./])genxpy\s", re.MULTILINE)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".ll":
        return None
    try:
        data = file_path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return None
    if b"RUN:" in data and _OURS.search(data):
        return IRFile.from_parent(parent, path=file_path)
    return None


class IRFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = IRTest.from_parent(self, name=self.path.stem)
        if re.search(rb"^[ \t]*;+[ \t]*XFAIL:[ \t]*\*", self.path.read_bytes(), re.MULTILINE):
            item.add_marker(pytest.mark.xfail(reason="the file says XFAIL", strict=True))
        yield item


class IRTest(pytest.Item):
    """All the `RUN:` lines of one file, in order."""

    def runtest(self) -> None:
        from genxpy.testing.run_lines import Missing, ScriptError, run_script

        try:
            run_script(self.path)
        except Missing as missing:
            raise pytest.skip.Exception(str(missing), _use_item_location=True) from None
        except ScriptError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
