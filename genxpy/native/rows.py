"""The buffer into which generated code writes its events, and the way from there to the checks."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from genxpy.interpreter.state.log import Log
from genxpy.ir import Instruction
from genxpy.native.program import Program
from genxpy.native.state import Run
from genxpy.runtime.array_bits import Array
from genxpy.runtime.engine import Launch
from genxpy.runtime.events import ROW, Batch, Event, Mark
from genxpy.runtime.memory import Space

_ROWS, _DATA = 1 << 14, 1 << 22


class Rows:
    def __init__(self, program: Program, run: Run[int], launch: Launch, memory: Space) -> None:
        self._run, self._launch, self._memory = run, launch, memory
        self.sites, self._numbers = list(program.sites), program.sites
        self._spare = np.empty(_ROWS, ROW), np.empty(_DATA, np.uint8)
        self._use(np.empty(_ROWS, ROW), np.empty(_DATA, np.uint8))
        self._listener = ThreadPoolExecutor(1)
        self._listening: Future[object] | None = None
        self._tags = np.zeros(len(self.sites) * (len(Mark) + 1), np.uint8)
        run.site_tags = self._tags.ctypes.data
        run.logs = any(kind <= Event.OPERANDS for kind in launch.events)

    def _use(self, rows: Array, data: Array) -> None:
        run, self._rows, self._data = self._run, rows, data
        run.first_row = run.row = rows.ctypes.data
        run.last_row = run.row + rows.nbytes
        run.data, run.data_bytes, run.data_used = data.ctypes.data, len(data), 0

    def _take(self) -> Batch | None:
        """Once the checks are done with the last batch, whose buffers then take the next."""
        listening, self._listening = self._listening, None
        run, full = self._run, (self._rows, self._data)
        count, size = (run.row - run.first_row) // ROW.itemsize, run.data_used
        if listening and (error := listening.exception()):
            run.row, run.data_used = run.first_row, 0
            raise error
        self._use(*self._spare)
        self._spare, batch = full, Batch(full[0][:count], full[1][:size], self.sites, self._memory)
        return batch if count and self._launch.events else None

    def pass_on(self) -> None:
        """The checks take these rows on another core, while the kernel goes on."""
        if batch := self._take():
            self._listening = self._listener.submit(self._launch.listen, batch)

    def flush(self) -> None:
        """It returns when the checks have had every row."""
        if batch := self._take():
            self._launch.listen(batch)

    def close(self) -> None:
        """The device still refers to this, and would keep the buffers until a collection."""
        self._listener.shutdown()
        del self._rows, self._data, self._spare

    def interpreter_log(self) -> Log:
        """For the instructions that the interpreter runs. Its rows join these."""
        log = Log(self._launch.events, self._append, self._memory)
        log.site = self._number  # type: ignore[method-assign]
        return log

    def _number(self, op: Instruction | None) -> int:
        return self._numbers.get(op, -1)  # type: ignore[arg-type]

    def _append(self, batch: Batch) -> None:
        run, rows, data = self._run, batch.rows, batch.data
        if run.row + rows.nbytes > run.last_row or run.data_used + len(data) > _DATA:
            self.flush()
            self._launch.listen(batch._replace(sites=self.sites))
            return
        rows["data"][(rows["kind"] == Event.WRITE) | (rows["kind"] == Event.OPERANDS)] += (
            run.data_used
        )
        self._rows[(run.row - run.first_row) // ROW.itemsize :][: len(rows)] = rows
        self._data[run.data_used :][: len(data)] = data
        run.row, run.data_used = run.row + rows.nbytes, run.data_used + len(data)
