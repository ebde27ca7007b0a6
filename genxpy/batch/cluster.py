"""The executor that uses a Dask cluster. Files, plugins and results all travel over the wire."""

from __future__ import annotations

import logging
import pickle
import uuid
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import Any

from genxpy import __version__
from genxpy.batch import remote
from genxpy.batch.bundles import pack
from genxpy.batch.sources import Source
from genxpy.batch.tasks import Outcome, Task, failed, read
from genxpy.diagnostics import GenxpyError, Location
from genxpy.framework.plugins.registry import Registry

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120  # how long a cluster may be without any worker
_AHEAD = 8  # files in flight a worker thread
_AHEAD_BYTES = 256 << 20


class Cluster:
    def __init__(self, plugins: Registry, address: str, timeout: float | None) -> None:
        self._plugins = plugins
        self._address = address
        self._timeout = timeout

    def map(self, task: Task, sources: Iterable[Source]) -> Generator[Outcome, None, None]:
        job = remote.Job(
            uuid.uuid4().hex,
            __version__,
            pickle.dumps((task, pack(self._plugins))),
            self._timeout,
        )
        client = self._connect()
        pending: deque[tuple[str, int, Any]] = deque()
        try:
            window = _AHEAD * max(2, sum(client.nthreads().values()))
            # A task's result is sent to each worker once, and made again if its holder dies.
            shared = client.submit(remote.identity, job, key=f"genxpy-job-{job.token}")
            for number, source in enumerate(sources):
                if isinstance(data := read(source), Outcome):
                    pending.append((source.label, 0, data))
                else:
                    item, key = remote.Item(data, source.label), f"genxpy-{job.token}-{number}"
                    future = client.submit(remote.work, shared, item, key=key)
                    pending.append((source.label, len(data), future))
                while len(pending) >= window or sum(size for _, size, _ in pending) > _AHEAD_BYTES:
                    yield self._outcome(client, pending)
            while pending:
                yield self._outcome(client, pending)
        except OSError as error:
            raise GenxpyError(f"lost the Dask scheduler at {self._address}: {error}") from None
        finally:
            with suppress(Exception):  # the cluster may be gone
                if client.status == "running":
                    client.cancel([f for _, _, f in pending if not isinstance(f, Outcome)])
                    client.run(remote.finish, job.token, on_error="ignore", callback_timeout=10)
            client.close(timeout=5)

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise GenxpyError("--scheduler needs Dask: pip install 'genxpy[cluster]'") from None
        if not self._address.strip():  # Dask would start a cluster of its own
            raise GenxpyError("--scheduler needs an address, such as tcp://HOST:8786")
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say it once
        try:
            return Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise GenxpyError(
                f"cannot reach a Dask scheduler at {self._address}: {error}",
                notes=["`dask scheduler` prints its address, such as tcp://HOST:8786"],
            ) from None

    def _outcome(self, client: Any, pending: deque[tuple[str, int, Any]]) -> Outcome:
        from distributed import KilledWorker

        label, _, future = pending.popleft()
        if isinstance(future, Outcome):
            return future
        alone = 0
        while not future.done():
            with suppress(Exception):  # a timeout; anything else, `result` raises again
                future.exception(timeout=5)
            alone = 0 if future.done() or client.nthreads() else alone + 5
            if alone >= _WORKER_SECONDS:
                raise GenxpyError(f"the Dask cluster has had no worker for {alone} s")
        try:
            return pickle.loads(future.result())  # type: ignore[no-any-return]
        except KilledWorker:
            return failed(GenxpyError("each Dask worker that took it died", Location(label)))
        except GenxpyError:
            raise
        except Exception as error:
            if client.status != "running":
                raise GenxpyError(f"lost the Dask scheduler at {self._address}") from None
            raise GenxpyError(
                f"the Dask cluster at {self._address} failed: {type(error).__name__}: {error}",
                notes=["each worker needs this version of genxpy installed"],
            ) from None
