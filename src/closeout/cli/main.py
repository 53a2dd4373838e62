"""The process's edge: arguments, environment, streams, signals and the real clock."""

import io
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NoReturn

from closeout.ci.environment import read_pipeline, read_servers, read_service_connection
from closeout.cli.cancellation import cancellable
from closeout.cli.ci_step import invocation_of_step
from closeout.cli.execution import execute
from closeout.cli.invocation import Invocation, refusing
from closeout.cli.output import Reporter
from closeout.cli.parsing import CiRequest, parse
from closeout.cli.registry import USAGE
from closeout.domain.clock import Clock
from closeout.domain.forge.pipeline import Pipeline, Servers
from closeout.domain.records import replace
from closeout.domain.result.errors import CloseoutError
from closeout.domain.secrets.masking import redact
from closeout.operations.context.environment import Environment
from closeout.render.escaping import log_safe
from closeout.render.progress import ProgressBar


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


def main(argv: Sequence[str], clock: Clock) -> int:
    """Runs one command line, and returns its exit code."""
    environ = dict(os.environ)
    servers = _servers(environ, clock)
    invocation, pipeline = _invocation(argv, environ)
    reporter = Reporter(invocation, environ, clock)

    def progress(message: str) -> None:
        print(log_safe(redact(message, servers.secrets)), file=sys.stderr, flush=True)

    bar = ProgressBar(sys.stderr)
    stdin = getattr(sys.stdin, "buffer", io.BytesIO())
    environment = Environment(
        environ, pipeline, servers, clock, stdin, progress, bar.show, _streams()
    )
    finished = execute(reporter.invocation, environment)
    bar.clear()
    return reporter.report(finished)


def _servers(environ: Mapping[str, str], clock: Clock) -> Servers:
    servers = read_servers(environ)
    if connection := read_service_connection(environ):
        from closeout.providers.azure.entra import signed_in

        # The command sees the same cancellation before it starts, and reports it.
        with suppress(KeyboardInterrupt), cancellable():
            return signed_in(servers, connection, clock)
    return servers


def _invocation(argv: Sequence[str], environ: Mapping[str, str]) -> tuple[Invocation, Pipeline]:
    pipeline, problem = Pipeline(), None
    try:
        pipeline = read_pipeline(environ)
    except CloseoutError as error:
        problem = error
    parsed = parse(argv)
    if isinstance(parsed, CiRequest):
        parsed = invocation_of_step(environ, pipeline, parsed.inputs)
    if parsed.options.envelope == "-":
        problem = CloseoutError("--envelope cannot be stdin.", "Name a file, or use --format json.")
        parsed = replace(parsed, options=replace(parsed.options, envelope=None))
    if problem and parsed.command is not USAGE:
        parsed = replace(parsed, action=refusing(problem))
    return parsed, pipeline


def _streams() -> tuple[os.stat_result, ...]:
    """The files that stdout and stderr go to."""
    found = []
    for descriptor in (1, 2):
        with suppress(OSError):
            found.append(os.fstat(descriptor))
    return tuple(found)


def run() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(main(sys.argv[1:], SystemClock()))
