"""A progress bar for any long job, on a terminal only."""

from __future__ import annotations

import shutil
import sys

from genxpy.view.terminal import is_terminal


class Progress:
    """Use it in a `with`, which takes the bar away at the end. `total` is `None` if unknown."""

    def __init__(self, total: int | None, noun: str) -> None:
        self._bar = None
        if (total is None or total > 1) and is_terminal(sys.stderr):
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # no thread, since workers are forked
            counted = "[{bar:24}] {n:,}/{total:,} {unit}, {remaining} left"
            layout = (counted if total else "{n:,} {unit} in {elapsed}") + "{postfix}"
            columns, rows = shutil.get_terminal_size()  # tqdm hides if a terminal reports no size
            self._bar = tqdm(
                total=total,
                unit=noun,
                bar_format=layout,
                ascii=" #",
                leave=False,
                ncols=columns - 1,
                nrows=rows,
            )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, steps: int = 1, note: str = "") -> None:
        """Count steps as done, and draw the bar with `note` after it."""
        if self._bar is not None:
            self._bar.update(steps)
            self._bar.set_postfix_str(note)

    def clear(self) -> None:
        """Make room for a message. The next `advance` brings the bar back."""
        if self._bar is not None:
            self._bar.clear()
