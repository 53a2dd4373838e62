"""Spoils one chosen request of a run, whether it goes to a fake's API or to its git server."""

import http.client
import re
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product

from fakes.server import Reply

REFUSALS = ("401", "403", "404")
MISHAPS = ("429", "5xx", "time-out", "dropped", "html", "cut-off", "graphql-error")
_GIT = re.compile(r"/(info/refs|git-upload-pack|git-receive-pack)$")
_PAGE = "<!DOCTYPE html>\n<html><body>Please wait while we check your browser.</body></html>\n"


def name_of(request):
    """What a request has in common with its own repeats."""
    if _GIT.search(request.path):
        command = re.search(rb"command=(ls-refs|fetch)", request.body)
        detail = command[1].decode() if command else request.query.get("service", "")
        return f"git {request.path.rpartition('/')[2]} {detail}".strip()
    if request.path.endswith("/graphql"):
        variables = request.json["variables"]
        subject = variables.get("id") or variables.get("number") or ""
        operation = re.search(r"\w+ (\w+)", request.json["query"])[1]
        return f"{operation} {subject}".strip()
    route = re.sub("[0-9a-f]{40}", "SHA", request.path.rpartition("/_apis")[2])
    return f"{request.method} {route or '/'}"


@dataclass(frozen=True)
class Case:
    """position: which request of a clean run is the first to be spoiled.
    earlier: how many of that name come before it. Reads that overlap arrive in any order.
    lasting: "once", "always" for that request and its repeats, or "outage" for all from there on.
    after: the server acts on the request, and only the reply is spoiled.
    """

    position: int
    name: str
    kind: str
    lasting: str
    after: bool = False
    earlier: int = 0

    @property
    def on_git(self):
        return self.name.startswith("git ")


def cases_for(requests):
    seen = Counter()
    for position, request in enumerate(requests):
        name = name_of(request)
        seen[name] += 1
        ways = [("once", False), ("always", False)]
        if request.is_write:
            ways += [("once", True), ("always", True), ("outage", True)]
        for kind, (lasting, after) in product((*REFUSALS, *MISHAPS), ways):
            case = Case(position, name, kind, lasting, after, seen[name] - 1)
            if not (case.on_git and kind == "graphql-error"):
                yield case


def focused(requests, pattern):
    """The positions of the first and the last request of each kind that fits the pattern.

    In a cleanup, the first is the survey's, and the last comes just before a write.
    """
    kinds = defaultdict(list)
    for position, name in enumerate(map(name_of, requests)):
        if re.search(pattern, name):
            kinds[re.sub(r"\d+", "", name)].append(position)
    return {each[end] for each in kinds.values() for end in (0, -1)}


class Saboteur:
    """Stands in front of a fake. `writes` counts those that reached it, by name."""

    def __init__(self, forge, clock, monkeypatch):
        self._forge, self._respond, self._silent = forge, forge.respond, False
        self.plant(None)
        monkeypatch.setattr(forge, "respond", self._intercept)
        receive = http.client.HTTPConnection.getresponse

        def receive_or_time_out(connection):
            """The client waits for as long as it told its socket to, but on the test's clock."""
            patience = connection.sock.gettimeout()
            try:
                return receive(connection)
            except http.client.RemoteDisconnected:
                if not self._silent:
                    raise
                self._silent = False
                assert patience, "a request has no time limit"
                clock.sleep(patience)
                raise TimeoutError("timed out") from None

        monkeypatch.setattr(http.client.HTTPConnection, "getresponse", receive_or_time_out)

    def plant(self, case):
        self._case, self.requests, self.spoiled, self.writes = case, [], [], Counter()
        self._seen, self._arriving = Counter(), threading.Lock()

    def _intercept(self, request):
        case, name = self._case, name_of(request)
        with self._arriving:
            self.requests.append(request)
            self._seen[name] += 1
            if is_claimed := self._claims(name):
                self.spoiled.append(name)
        if not is_claimed:
            return self._perform(request)
        harmless = case.kind == "cut-off" and name == case.name and not self._is_write(request)
        real = self._perform(request) if case.after or harmless else None
        return self._spoil(case, name, real)

    def _claims(self, name):
        case = self._case
        if case is None or not self.spoiled:
            return bool(case) and (name, self._seen[name] - 1) == (case.name, case.earlier)
        return case.lasting == "outage" or (case.lasting == "always" and name == case.name)

    def _is_write(self, request):
        if request.path.endswith("/graphql"):
            return request.json["query"].startswith("mutation")
        return request.is_write and not request.path.endswith("/git-upload-pack")

    def _perform(self, request):
        branches = self._forge.git.branches
        before = branches() if request.path.endswith("/git-receive-pack") else None
        reply = self._respond(request)
        # curl sends a push again on a dead connection. It names the old commit, so it lands once.
        self.writes[name_of(request)] += request.is_write and (not before or before != branches())
        return reply

    def _spoil(self, case, name, real):
        kind, fault = case.kind, self._forge.fault_type
        if kind in REFUSALS:
            return fault(status=int(kind)).reply()
        if kind == "time-out" and name.startswith("git "):
            self._forge.sleep(60)  # git is another process, so this one has to be real.
        elif kind == "time-out":
            self._silent = True
        if kind == "cut-off":
            content_type, body = real.encode() if real else ("application/json", b'{"data": {}}')
            headers = {"Content-Type": content_type} | (real.headers if real else {})
            return Reply(200, body[: len(body) // 2], headers)
        error = {"message": "Something went wrong while executing your query."}
        return {
            "429": fault(status=429, headers={"Retry-After": "2"}).reply(),
            "5xx": fault(status=(500, 502, 503, 504)[case.position % 4]).reply(),
            "html": Reply(200, _PAGE),
            "graphql-error": Reply(200, {"data": None, "errors": [error]}),
        }.get(kind)
