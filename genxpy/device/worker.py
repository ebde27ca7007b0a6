"""The life of a device: the process that is the GPU of one process of the program."""

from __future__ import annotations

import socket
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from genxpy.batch.failures import failure_of
from genxpy.device.client import Client, Gone
from genxpy.device.opencl.dispatch import serve
from genxpy.device.runner import Runner
from genxpy.device.settings import Settings


def be_device(program: socket.socket, name: str, session: Connection, settings: Settings) -> None:
    with suppress(Gone):
        client = Client(program)
        runner = Runner(client, session, settings, name)
        try:
            serve(client, runner)
        except Exception as error:
            runner.report_failure(failure_of(error))
    sys.stdout.flush()
