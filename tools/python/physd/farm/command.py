"""The command line of physd-farm."""
from __future__ import annotations

import argparse
import json
import math
import os
import shutil
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from physd.client import Json
from physd.farm.inputs import Sweep, pack, replay_jobs
from physd.farm.jobs import CannotRun, Program
from physd.farm.pools import DaskPool, LocalPool, Pool, run_in_order

EXIT_PASSED, EXIT_FAILED, EXIT_CANNOT_RUN, EXIT_INTERRUPTED = 0, 1, 2, 130


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, got {text}")
    return int(text)


def amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number from 0 up, got {text}")
    return float(text)


def parse_arguments() -> argparse.Namespace:
    shared = argparse.ArgumentParser(add_help=False)
    where = shared.add_mutually_exclusive_group()
    where.add_argument("-j", "--jobs", type=count, metavar="N",
                       help="local processes (default: one for each processor)")
    where.add_argument("--scheduler", metavar="ADDR", help="run on this Dask cluster, as in tcp://HOST:8786")
    shared.add_argument("--wait", type=amount, default=60, metavar="SECONDS",
                        help="for the scheduler, or for a cluster with no worker (default 60)")
    shared.add_argument("--physd", metavar="PROGRAM",
                        help="the program to run (default: beside this one, or on PATH)")
    shared.add_argument("--worker-physd", metavar="PROGRAM",
                        help="the program on Dask's workers (default: --physd, or on their PATH)")
    parser = argparse.ArgumentParser(
        prog="physd-farm", description="Runs sweeps and replays on local processes or on a Dask cluster, and "
        "prints a line of JSON for each result, in a fixed order.",
        epilog="Exit status: 0 all passed, 1 one failed, 2 one could not run.")
    commands = parser.add_subparsers(dest="command", required=True)
    sweep = commands.add_parser("sweep", parents=[shared], help="run variants of some actions on a scene")
    sweep.add_argument("scene", metavar="SCENE", help="a scene file, or the name of a built-in scene")
    sweep.add_argument("sweep", metavar="SWEEP", help="a JSON file of sim_try's arguments, or - for stdin")
    replay = commands.add_parser("replay", parents=[shared], help="check recordings, and scenes with expect")
    replay.add_argument("files", metavar="FILE", nargs="+")
    replay.add_argument("--scene", metavar="SCENE", help="run this in place of the recorded scene")
    replay.add_argument("--tolerance", type=amount, metavar="METRES",
                        help="compare only poses, and allow them to be this far off")
    return parser.parse_args()


def open_pool(options: argparse.Namespace, program: Program) -> Pool:
    if options.scheduler is None:
        return LocalPool(program, options.jobs or len(os.sched_getaffinity(0)))
    worker_program = options.worker_physd or (program.path if options.physd else "physd")
    return DaskPool(Program(worker_program), options.scheduler, options.wait)


def find_program(chosen: str | None) -> str:
    if chosen:
        return os.path.abspath(chosen) if os.sep in chosen else chosen
    return shutil.which("physd", path=Path(sys.argv[0]).resolve().parent) or "physd"


def report(results: Iterable[Json], descending: bool = False) -> int:
    statuses: Counter[str] = Counter()
    solvers: set[int] = set()
    best: Json | None = None
    sign = -1 if descending else 1
    for result in results:
        print(json.dumps(result, separators=(",", ":")), flush=True)
        statuses[result["status"]] += 1
        if "solver" in result:
            solvers.add(result["solver"])
        if result["status"] == "passed" and result.get("score") is not None:
            if best is None or sign * result["score"] < sign * best["score"]:
                best = result
    if best:
        print(f"best: variant {best['variant']}, with the score {best['score']}", file=sys.stderr)
    print(f"{statuses['passed']} passed, {statuses['failed']} failed, {statuses['error']} could not run",
          file=sys.stderr)
    if len(solvers) > 1:
        raise CannotRun(f"the workers have the solver revisions {sorted(solvers)}, so hashes do not compare")
    return EXIT_CANNOT_RUN if statuses["error"] else EXIT_FAILED if statuses["failed"] else EXIT_PASSED


def run(options: argparse.Namespace) -> int:
    program = Program(find_program(options.physd))
    sweep = Sweep(options.sweep) if options.command == "sweep" else None
    scene = None if options.scene is None else pack(options.scene, program)
    with closing(open_pool(options, program)) as pool:
        pool.await_workers()
        if sweep and scene:
            return report(run_in_order(pool, sweep.jobs(scene, pool.processes)), sweep.descending)
        tolerance = [] if options.tolerance is None else ["--tolerance", repr(options.tolerance)]
        return report(run_in_order(pool, replay_jobs(options.files, scene, tolerance, program)))


def main() -> int:
    # As an exception, so that the processes end and their folders are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return run(parse_arguments())
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it once more at exit.
    except (CannotRun, OSError) as error:
        print(f"physd-farm: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return EXIT_CANNOT_RUN
