"""Turns the files named on the command line into jobs."""
from __future__ import annotations

import itertools
import json
import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from physd.client import Json
from physd.farm.jobs import CannotRun, File, Job, Program, Replay, Trials, Unreadable, Variant, complaint_of

MAX_VARIANTS = 10_000_000
MAX_JOB_VARIANTS = 64  # which are run again if their worker is lost
JOBS_PER_PROCESS = 4  # so that processes finish at about the same time
FILE_KEYS = ("path", "strut")  # of a mesh or robot, and of a rig


def read_bytes(name: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None


def is_file_reference(key: str, value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return spelling(key) in FILE_KEYS and any(isinstance(item, str) for item in items)


def names_files(content: bytes) -> bool:
    found = False

    def look(members: list[tuple[str, Any]]) -> None:
        nonlocal found
        found = found or any(is_file_reference(key, value) for key, value in members)

    try:
        json.loads(content, object_pairs_hook=look)
    except (ValueError, RecursionError):
        return False  # A recording, or a mistake that physd will describe.
    return found


def pack(name: str, program: Program) -> File:
    """Reads a recording or a scene, with the files that it names put into it."""
    if name.isidentifier() and not Path(name).is_file():
        return File(name, None)  # A built-in scene.
    content = read_bytes(name)
    if name.lower().endswith(".urdf") or names_files(content):
        process = program.run("import", str(Path(name).absolute()))
        if process.returncode != 0:
            raise CannotRun(complaint_of(process))
        return File(name + ".json" if name.lower().endswith(".urdf") else name, process.stdout)
    return File(name, content)


def replay_jobs(names: Sequence[str], scene: File | None, options: list[str],
                program: Program) -> Iterator[Job]:
    for name in names:
        try:
            yield Replay(pack(name, program), scene, options)
        except CannotRun as error:
            yield Unreadable(name, str(error))


def spelling(key: str) -> str:
    """physd matches names ignoring case and underscores."""
    return key.lower().replace("_", "")


def key_of(record: Json, name: str) -> str:
    return next((key for key in record if spelling(key) == spelling(name)), name)


def take(record: Json, name: str) -> Any:
    return record.pop(key_of(record, name), None)


def refuse_repeats(members: list[tuple[str, Any]]) -> Json:
    record: Json = {}
    for key, value in members:
        if key in record:
            raise ValueError(f'the key "{key}" is repeated')
        record[key] = value
    return record


def finite_number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text} is not a finite number")
    return float(text)


def objects_of(items: Any, path: str) -> list[Json]:
    if not isinstance(items, list) or not items or not all(isinstance(item, dict) for item in items):
        raise ValueError(f"{path}: must be an array of one or more objects")
    return items


def take_values(axis: Json, path: str) -> list[Any]:
    """Spaces a range exactly as sim_try does."""
    values, first, last, count = (take(axis, name) for name in ("values", "from", "to", "count"))
    if isinstance(values, list) and values and (first, last, count) == (None, None, None):
        return values
    if values is not None or not all(type(number) in (int, float) for number in (first, last, count)):
        raise ValueError(f"{path}: give either values, or the numbers from, to and count")
    if count != int(count) or not 2 <= count <= MAX_VARIANTS:
        raise ValueError(f"{path}.count: must be a whole number from 2 to {MAX_VARIANTS}, got {count}")
    first, last = float(first), float(last)
    return [first + (last - first) * i / (count - 1) for i in range(int(count) - 1)] + [last]


class Sweep:
    """The arguments of sim_try, with no limit of 1,024 variants."""

    def __init__(self, name: str) -> None:
        content = read_bytes(name)
        if not content.strip():
            raise CannotRun(f"{name}: is empty; a sweep is an object with the arguments of sim_try")
        if names_files(content):
            raise CannotRun(f"{name}: an action names a file, which would not reach the workers; put that "
                            "body in the scene, or give its geometry as `physd import` prints it")
        try:
            self._parse(json.loads(content, object_pairs_hook=refuse_repeats,
                                   parse_float=finite_number, parse_constant=finite_number))
        except (ValueError, RecursionError, OverflowError) as error:
            raise CannotRun(f"{name}: {error}") from None

    def _parse(self, arguments: Any) -> None:
        if not isinstance(arguments, dict):
            raise ValueError("must be an object with the arguments of sim_try")
        for name in ("limit", "world"):
            if key_of(arguments, name) in arguments:
                raise ValueError(f"{name}: a sweep lists every variant, and has only one world")
        listed, axes = take(arguments, "variants"), take(arguments, "vary")
        if (listed is None) == (axes is None):
            raise ValueError("give either variants, or actions and vary")
        self._shared = arguments
        self._listed = [] if listed is None else objects_of(listed, "variants")
        self._axes = [] if axes is None else objects_of(axes, "vary")
        self._values: list[list[Any]] = []
        self.count = len(self._listed) or 1
        for index, axis in enumerate(self._axes):
            self._values.append(take_values(axis, f"vary[{index}]"))
            self.count *= len(self._values[-1])
            if self.count > MAX_VARIANTS:
                raise ValueError(f"vary: gives more than {MAX_VARIANTS} variants")
        ranking = arguments.get(key_of(arguments, "rank_by"))
        order = ranking.get(key_of(ranking, "order")) if isinstance(ranking, dict) else None
        self.descending = spelling(str(order)) == "descending"

    def _variants(self) -> Iterator[Variant]:
        for index, variant in enumerate(self._listed):
            yield Variant({"variant": index}, {**self._shared, "variants": [variant]})
        # A grid of one point leaves it to physd to find each field.
        for index, point in enumerate(itertools.product(*self._values) if self._axes else ()):
            axes = [{**axis, "values": [value]} for axis, value in zip(self._axes, point)]
            yield Variant({"variant": index, "values": point}, {**self._shared, "vary": axes})

    def jobs(self, scene: File, processes: int) -> Iterator[Job]:
        size = min(math.ceil(self.count / (processes * JOBS_PER_PROCESS)), MAX_JOB_VARIANTS)
        variants = self._variants()
        while share := list(itertools.islice(variants, size)):
            yield Trials(scene, share)
