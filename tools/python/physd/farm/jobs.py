"""The work itself. A job carries all that it needs, so it runs on any machine that has physd."""
from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from physd.client import Client, Disconnected, Json, Refused

VARIED = ("variants", "vary", "actions")  # the arguments of sim_try that differ between variants


class CannotRun(Exception):
    """The whole run has to stop."""


class Program:
    """Starts physd's processes, and knows them so that another thread can end them."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._kills: set[Callable[[], None]] = set()
        self._stopped = False

    def run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            process = subprocess.Popen([self.path, *arguments], stdin=subprocess.DEVNULL,
                                       stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        except OSError as error:
            raise CannotRun(f"cannot run {self.path}: {error.strerror}") from None
        with process, self.running(process.kill):
            printed, said = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, printed, said)

    def solver_revision(self) -> int:
        version = self.run("--version").stdout.decode(errors="replace")
        revision = version.partition("(solver revision ")[2].partition(")")[0]
        if not revision.isdecimal():
            raise CannotRun(f"{self.path} is not physd")
        return int(revision)

    @contextmanager
    def running(self, kill: Callable[[], None]) -> Iterator[None]:
        self._kills.add(kill)  # Before the test, so that a stop cannot slip between the two.
        try:
            if self._stopped:
                raise CannotRun("the run has been stopped")
            yield
        except BaseException:
            kill()
            raise
        finally:
            self._kills.discard(kill)

    def stop(self) -> None:
        self._stopped = True
        for kill in list(self._kills):
            kill()


@dataclass
class File:
    """A file on its way to a worker. One with no content is a built-in scene."""
    name: str
    content: bytes | None

    def unpack(self, folder: Path) -> str:
        if self.content is None:
            return self.name
        folder.mkdir(exist_ok=True)
        path = folder / Path(self.name).name
        path.write_bytes(self.content)
        return str(path)


class Job(Protocol):
    def run(self, program: Program) -> list[Json]:
        """Returns results, each with a `status`: passed, failed or error."""

    def lost(self, reason: str) -> list[Json]:
        """The results to report if it could not be run."""


def complaint_of(process: subprocess.CompletedProcess[bytes]) -> str:
    said = process.stderr.decode(errors="replace").strip().removeprefix("physd: ")
    return said or f"physd ended with status {process.returncode}"


@dataclass
class Variant:
    label: Json  # its number, and its name or values
    arguments: Json  # for a sim_try of it alone


@dataclass
class Trials:
    """Some variants of a sweep, which share one process and one load of the scene."""
    scene: File
    variants: list[Variant]

    def run(self, program: Program) -> list[Json]:
        solver = program.solver_revision()
        results: list[Json] = []
        with tempfile.TemporaryDirectory(prefix="physd-farm-") as folder:
            # A process that dies takes only one variant with it.
            while len(results) < len(self.variants):
                with self._start(program, folder) as client, program.running(client.kill):
                    try:
                        for variant in self.variants[len(results):]:
                            results.append(try_variant(client, variant))
                    except Disconnected as error:
                        results.append({"status": "error", "error": {"message": str(error)}})
        return [{**variant.label, **result, "solver": solver}
                for variant, result in zip(self.variants, results)]

    def _start(self, program: Program, folder: str) -> Client:
        scene = self.scene.unpack(Path(folder))
        try:
            return Client.spawn("--root", folder, "--scene", scene, program=program.path)
        except Disconnected as error:
            raise CannotRun(str(error).removeprefix("physd: ").replace(scene, self.scene.name)) from None

    def lost(self, reason: str) -> list[Json]:
        return [{**variant.label, "status": "error", "error": {"message": reason}}
                for variant in self.variants]


def try_variant(client: Client, variant: Variant) -> Json:
    try:
        results = client.call("sim_try", variant.arguments)["results"]
    except Refused as refusal:
        if refusal.kind == "invalid" and refusal.path and not refusal.path.lower().startswith(VARIED):
            raise CannotRun(f"in the sweep: {refusal}") from None  # Every variant would say the same.
        fault = {"message": refusal.message, "kind": refusal.kind, "path": refusal.path}
        return {"status": "error", "error": fault}
    result = results[0] if results else {"stopped_by": "time"}
    status = "passed" if result["stopped_by"] in ("ticks", "until") else "failed"
    return {"status": status, **result, "variant": variant.label["variant"]}


@dataclass
class Replay:
    """One recording, or one scene with `expect`."""
    file: File
    scene: File | None
    options: list[str]

    def run(self, program: Program) -> list[Json]:
        solver = program.solver_revision()
        with tempfile.TemporaryDirectory(prefix="physd-farm-") as folder:
            path = self.file.unpack(Path(folder, "file"))
            scene = ["--scene", self.scene.unpack(Path(folder, "scene"))] if self.scene else []
            process = program.run("replay", "--json", *self.options, *scene, path)
        try:
            result = json.loads(process.stdout)["results"][0]
        except ValueError:
            result = self.lost(complaint_of(process))[0]
        # What is left depends on neither the machine nor the clock.
        result.pop("seconds", None)
        if "error" in result:
            result["error"] = result["error"].replace(path, self.file.name)
            if self.scene:
                result["error"] = result["error"].replace(scene[1], self.scene.name)
        return [{**result, "file": self.file.name, "solver": solver}]

    def lost(self, reason: str) -> list[Json]:
        return [{"file": self.file.name, "status": "error", "error": reason}]


@dataclass
class Unreadable:
    """Keeps the place of a file that could not be sent."""
    name: str
    reason: str

    def run(self, program: Program) -> list[Json]:
        return self.lost(self.reason)

    def lost(self, reason: str) -> list[Json]:
        return [{"file": self.name, "status": "error", "error": self.reason}]
