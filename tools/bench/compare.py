#!/usr/bin/env python3
"""Runs the benchmark scenes on physd and on Jolt in turn, and prints ratios of medians and the targets."""

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence

Run = tuple[str, str]  # the engine and the scene
Figures = dict[str, float]
OwnComparison = tuple[str, str, str, float | None]

# Scene -> the speed-ups over Jolt that are aimed at: a floor, where there is one, and the goal.
SPEED_TARGETS: dict[str, tuple[float | None, float | None]] = {
    "fall": (1, 3),
    "static": (1, 2.5),
    "pyramid": (2, 5),
    "heap": (2, 5),
    "mixed": (None, 3),
    "chains": (None, 3),
    "cars": (1, None),
    "characters": (1, None),
    "rays": (1, 3),
}
MEMORY_TARGETS = (2, 1)  # at most this many times Jolt's

# physd against itself: (larger scene, smaller scene, figure, greatest ratio aimed at).
SCALING = [
    ("fall:100000", "fall", "tick_ms", 13),
    ("static:1000000", "static", "tick_ms", 2),
]
# The same with a setting turned off, to show what it costs and buys.
SWITCHES = [
    ("fall --no-free-fall", "fall", "tick_ms", None),
    ("heap --no-adaptive", "heap", "tick_ms", None),
    ("heap --no-adaptive", "heap", "deepest_overlap_mm", None),
    ("chains --no-adaptive", "chains", "tick_ms", None),
    ("chains --no-adaptive", "chains", "widest_gap_mm", None),
]
# A rigged figure against 1,000 cubes, over the ticks before they start to sleep.
AWAKE_FALL = "fall:1000"
RIGS: list[OwnComparison] = [
    ("figure:1000", AWAKE_FALL, "first_100_ms", 1),
    ("figure:100000", AWAKE_FALL, "first_100_ms", 1),
    ("figure:100000", "figure:1000", "tick_ms", None),
    ("resting_figure", "figure:1000", "tick_ms", 0.05),
]
OWN_COMPARISONS: dict[str, Sequence[OwnComparison]] = {"scaling": SCALING, "switches": SWITCHES, "rigs": RIGS}
FORK_TARGET = 2  # awake ticks

TIMES = ["tick_ms", "first_100_ms", "last_100_ms"]
RATES = ["down_mrays_per_s", "random_mrays_per_s"]
GROUPS = [*SPEED_TARGETS, "fork", *OWN_COMPARISONS]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=GROUPS, metavar="SCENE[:SIZE]",
                        help=f"of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=3, help="rounds to take the median of (default: 3)")
    parser.add_argument("--ticks", type=int, default=600, help="targets apply only to the default, 600")
    parser.add_argument("--physd", default="build/physd")
    parser.add_argument("--peer", default="build/jolt_peer")
    options = parser.parse_args()
    if options.repeats < 1 or options.ticks < 1:
        parser.error("--repeats and --ticks must be at least 1")
    for scene in options.scenes:
        if scene not in GROUPS and scene.partition(":")[0] not in [*SPEED_TARGETS, "fork"]:
            parser.error(f"unknown scene {scene!r}; choose from {', '.join(GROUPS)}")
    return options


def has_peer(scene: str) -> bool:
    return scene.partition(":")[0] in SPEED_TARGETS


def plan(scenes: list[str]) -> list[Run]:
    """The (engine, scene) runs of one round, with those that are compared close together."""
    runs = []
    for scene in scenes:
        if scene in OWN_COMPARISONS:
            runs += [("physd", run) for row in OWN_COMPARISONS[scene] for run in (row[1], row[0])]
        else:
            runs += [("physd", scene)] + [("Jolt", scene)] * has_peer(scene)
    return list(dict.fromkeys(runs))


def run_once(options: argparse.Namespace, engine: str, scene: str) -> Figures:
    if engine == "physd":
        command = [options.physd, "bench", "--json", "--ticks", str(options.ticks), *scene.split()]
    else:
        command = [options.peer, str(options.ticks), scene]
    try:
        return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{engine} could not run {scene}: {error}")


def measure(options: argparse.Namespace) -> dict[Run, Figures]:
    """(engine, scene) -> figure -> median."""
    samples: dict[Run, list[Figures]] = {run: [] for run in plan(options.scenes)}
    for repeat in range(options.repeats):
        # Every other round runs backwards, so that neither engine always goes first.
        for engine, scene in reversed(samples) if repeat % 2 else samples:
            print(f"round {repeat + 1} of {options.repeats}: {scene} on {engine}", file=sys.stderr)
            samples[engine, scene].append(run_once(options, engine, scene))
    return {
        run: {name: statistics.median(report[name] for report in reports)
              for name in reports[0] if name not in ("scene", "size")}
        for run, reports in samples.items()
    }


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def verdict(ratio: float, target: float | None, at_most: bool = False) -> str:
    if target is None:
        return ""
    met = ratio <= target if at_most else ratio >= target
    return f"{'≤' if at_most else '≥'} {target}× {'met' if met else 'MISSED'}"


def comparison_rows(scene: str, ours: Figures, theirs: Figures, standard: bool) -> Iterator[list[str]]:
    for name in ours:
        judged = ["", "", ""]
        if name in TIMES + RATES:
            ratio = ours[name] / theirs[name] if name in RATES else theirs[name] / ours[name]
            targets = SPEED_TARGETS[scene] if standard and name not in TIMES[1:] else (None, None)
            judged = [f"{ratio:.2f}× as fast", *(verdict(ratio, target) for target in targets)]
        elif name == "peak_mib":
            ratio = ours[name] / theirs[name]
            targets = MEMORY_TARGETS if standard else (None, None)
            judged = [f"{ratio:.2f}× as much", *(verdict(ratio, target, at_most=True) for target in targets)]
        yield [scene, name, number(ours[name]), number(theirs[name]), *judged]


def own_rows(options: argparse.Namespace,
             medians: dict[Run, Figures]) -> Iterator[tuple[str, str, float, float, float | None]]:
    """The rows that compare physd with itself."""
    for scene in options.scenes:
        if scene.startswith("fork"):
            figures = medians["physd", scene]
            yield scene, "fork_and_tick_ms", figures["fork_and_tick_ms"], figures["tick_ms"], FORK_TARGET
        elif scene in OWN_COMPARISONS:
            for changed, base, name, target in OWN_COMPARISONS[scene]:
                yield (f"{changed} against {base}", name, medians["physd", changed][name],
                       medians["physd", base][name], target)


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    if rows:
        widths = [max(map(len, column)) for column in zip(heading, *rows)]
        for row in [heading, ["-" * width for width in widths], *rows]:
            print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
        print()


def main() -> None:
    options = parse_options()
    medians = measure(options)
    compared: list[list[str]] = []
    for scene in filter(has_peer, options.scenes):
        standard = scene in SPEED_TARGETS and options.ticks == 600
        compared += comparison_rows(scene, medians["physd", scene], medians["Jolt", scene], standard)
    print_table(["Scene", "Figure", "physd", "Jolt", "Ratio", "Floor", "Goal"], compared)
    print_table(
        ["Scene", "Figure", "physd", "Against", "Ratio", "Goal"],
        [[label, name, number(cost), number(base), f"{cost / base:.2f}×",
          verdict(cost / base, target, at_most=True)]
         for label, name, cost, base, target in own_rows(options, medians)],
    )


if __name__ == "__main__":
    main()
