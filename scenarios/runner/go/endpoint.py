"""Asks a running program for evidence over HTTP."""

from __future__ import annotations

import re
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException

from ..model import RunError
from ..peers import LOOPBACK


@dataclass(frozen=True)
class Endpoint:
    port: int

    def get(self, path: str) -> bytes:
        try:
            with closing(HTTPConnection(LOOPBACK, self.port, timeout=30)) as connection:
                connection.request("GET", path)
                response = connection.getresponse()
                body = response.read()
        except (OSError, HTTPException) as error:
            raise RunError(f"cannot get {path}: {error!r}") from error
        if response.status != 200:
            raise RunError(f"{path} answered {response.status}: {body[:200]!r}")
        return body

    def metric(self, name: str) -> float:
        match = re.search(rf"^{name} (\S+)$", self.get("/metrics").decode(), re.MULTILINE)
        if not match:
            raise RunError(f"the program has no metric {name}")
        return float(match[1])

    def collect_garbage(self) -> None:
        self.get("/debug/pprof/heap?gc=1")
