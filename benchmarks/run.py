"""Time whole processes side by side, and print the figures in docs/performance.md.

    python benchmarks/run.py --baseline connect4-5x5=PATH --baseline connect4-6x4=PATH ...

A baseline is an existing binary that solves one variant. A row whose baseline is not given is
left out, as are OpenSpiel's and bitbully's where they are not installed. Use a quiet machine.
"""

import argparse
import importlib.util
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

TABLEBASE = [str(Path(sys.executable).with_name("tablebase"))]
FLOOR = str(Path(__file__).with_name("floor.py"))
HEADER = "| what | measured | against | measured | ratio |\n|---|---|---|---|---|"
GAVIOTA_MB = 27.4
BITBULLY = "import bitbully as b; assert b.BitBully(opening_book=None).mtdf(b.Board()) > 0"
LOOKUP = (
    "import sys, tablebase; _, *boards = open(sys.argv[2]).read().split(); "
    "assert tablebase.open(sys.argv[1]).lookup(boards)['value'].null_count() == 0"
)
OPENSPIEL = (
    "import pyspiel; from open_spiel.python.algorithms.value_iteration import value_iteration; "
    "value_iteration(pyspiel.load_game('connect_four(rows=4,columns=4)'), -1, 0.01)"
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    what: str
    ours: str
    against: str = ""
    theirs: str = ""
    ratio: str = ""


def measure(command: Sequence[str]) -> Cost:
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - started, usage.ru_maxrss * unit / 1e6)


def side_by_side(commands: Sequence[Sequence[str]], runs: int) -> list[Cost]:
    """Each command's median. They take turns, so a drift in the machine's speed hits all alike."""
    return medians([[measure(command) for command in commands] for _ in range(runs)])


def medians(rounds: Sequence[Sequence[Cost]]) -> list[Cost]:
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*rounds, strict=True)
    ]


def time_row(what: str, ours: Cost, against: str, theirs: Cost) -> Row:
    share = ours.seconds / theirs.seconds
    ratio = f"{share:.{2 if share > 0.1 else 3}f}x"
    return Row(what, f"{ours.seconds:.2f} s", against, f"{theirs.seconds:.2f} s", ratio)


def memory_row(what: str, ours: Cost, against: str, theirs: Cost) -> Row:
    ratio = f"{ours.megabytes / theirs.megabytes:.2f}x"
    return Row(what, f"{ours.megabytes:.0f} MB", against, f"{theirs.megabytes:.0f} MB", ratio)


def generate(variant: str, *flags: str) -> list[str]:
    return [*TABLEBASE, "generate", variant, "--force", *flags]


def details(variant: str) -> dict[str, int]:
    return json.loads(subprocess.check_output([*TABLEBASE, "info", variant, "--format", "json"]))


def bytes_per_row(variant: str) -> float:
    return details(variant)["bytes"] / details(variant)["classes"]


def against_baseline(
    what: str, command: Sequence[str], variant: str, baseline: str, runs: int
) -> Iterator[Row]:
    """A solve on one core and on all, the C baseline, and pyarrow alone. They take turns."""
    floor = [sys.executable, FLOOR, str(Path(os.environ["TABLEBASE_DIR"], variant))]
    measure(command)  # fills the compile cache
    commands = [*command, "--threads", "1"], command, [baseline]
    rounds = [
        (*map(measure, commands), Cost(float(subprocess.check_output(floor)), 0))
        for _ in range(runs)
    ]
    one, ours, theirs, writer = medians(rounds)
    yield time_row(what, ours, "the C baseline", theirs)
    yield time_row("the same", ours, "pyarrow alone, writing its rows", writer)
    yield time_row("on one thread", one, "the C baseline", theirs)
    yield memory_row("its peak memory", ours, "the C baseline", theirs)


def lean_rows(variant: str, baseline: str, runs: int) -> Iterator[Row]:
    lean = generate(variant, "--lean")
    yield from against_baseline(f"`generate {variant} --lean`", lean, variant, baseline, runs)
    yield Row("its size", f"{8 * bytes_per_row(variant):.1f} bits a row")


def full_rows(variant: str, baseline: str, runs: int) -> Iterator[Row]:
    full, verify = generate(variant), [*TABLEBASE, "verify", variant]
    yield from against_baseline(f"`generate {variant}`, full", full, variant, baseline, runs)
    measure(verify)
    ours, verified = side_by_side([full, verify], runs)
    yield Row("its size", f"{bytes_per_row(variant):.1f} bytes a row")
    yield time_row(f"`verify {variant}`", verified, "that `generate`", ours)


def query_rows(variants: Sequence[str], runs: int) -> Iterator[Row]:
    measure(generate("tictactoe"))
    commands = {
        "sql tictactoe": ["SELECT games FROM plies WHERE ply = 5"],
        "ask tictactoe summary": [],
        "info tictactoe": [],
        **{f"probe {variant}": [] for variant in ("tictactoe", *variants)},
    }
    lines = [[*TABLEBASE, *name.split(), *rest] for name, rest in commands.items()]
    side_by_side(lines, 1)  # checks the files once
    *costs, bare = side_by_side([*lines, [sys.executable, "-c", "import duckdb"]], 5 * runs)
    for name, cost in zip(commands, costs, strict=True):
        yield time_row(f"`{name}`", cost, "`import duckdb`", bare)


def explorer_rows(runs: int) -> Iterator[Row]:
    """Every click of some seeded random games, on a server that has just started."""
    variant, chance, clicks = "connect4-5x5", random.Random(1), []
    measure([*TABLEBASE, "generate", variant])
    probe = [*TABLEBASE, "probe", variant, "--moves", "3 3 2"]
    measure(probe)  # checks the files once
    with subprocess.Popen([*TABLEBASE, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        address = f"{server.stdout.readline().decode().strip()}api/view?dataset={variant}&moves="
        for _ in range(5 * runs):
            moves, view = "", json.load(urlopen(address))
            while view["moves"]:
                moves, started = moves + chance.choice(view["moves"])["move"], time.perf_counter()
                view = json.load(urlopen(address + moves))
                clicks.append(time.perf_counter() - started)
        server.terminate()
    (cost,), tenths = side_by_side([probe], 5 * runs), statistics.quantiles(clicks, n=10)
    for what, seconds in ((f"a click on `{variant}`", tenths[4]), ("nine in ten", tenths[8])):
        times = f"{1000 * seconds:.0f} ms", "`probe`", f"{1000 * cost.seconds:.0f} ms"
        yield Row(what, *times, f"{seconds / cost.seconds:.3f}x")


def cyclic_rows(variant: str, baseline: str, runs: int) -> Iterator[Row]:
    """Tables that these lead into are made once, before the clock starts."""
    games = ("teeko", "draughts-n5", "morris9-5v5", "fanorona-n5")
    for warm in (variant, "teeko", "draughts-n3", "morris9-5v5", "fanorona-n3"):
        measure(generate(warm, "--lean"))
    *costs, theirs = side_by_side([*(generate(g, "--lean") for g in games), [baseline]], runs)
    yield time_row("`generate teeko --lean`", costs[0], f"the C baseline, `{variant}`", theirs)
    yield Row("its peak memory", f"{costs[0].megabytes:.0f} MB")
    yield from rate_rows(dict(zip(games[1:], costs[1:], strict=True)), variant, theirs)


def score_rows(variant: str, baseline: str, runs: int) -> Iterator[Row]:
    games = ("kalah-6-n20", "awari-n18", "go-4x4")
    for warm in (variant, "kalah-6-n4", "awari-n4", "go-4x4"):
        measure(generate(warm, "--lean"))
    *costs, theirs = side_by_side([*(generate(g, "--lean") for g in games), [baseline]], runs)
    yield from rate_rows(dict(zip(games, costs, strict=True)), variant, theirs)


def rate_rows(costs: Mapping[str, Cost], variant: str, theirs: Cost) -> Iterator[Row]:
    due = details(variant)["classes"] / theirs.seconds / 1e6
    for game, cost in costs.items():
        rate = details(game)["classes"] / cost.seconds / 1e6
        ours = f"{rate:.1f} million classes a second, {cost.megabytes:.0f} MB"
        what, ratio = f"`generate {game} --lean`", f"{rate / due:.2f}x"
        yield Row(what, ours, f"the C baseline, `{variant}`", f"{due:.1f} million", ratio)


def large_rows(runs: int) -> Iterator[Row]:
    """Each large solve runs once, between runs of a small one."""
    for variant, flags in (("connect4-6x5", ["--lean"]), ("mnk-5x4-k4", [])):
        small = generate("connect4-5x5", *flags)
        measure(small)
        before = [measure(small) for _ in range(runs // 2)]
        large = measure(generate(variant, *flags, "--memory", "2G"))
        seconds = [cost.seconds for cost in before + [measure(small) for _ in range(-(-runs // 2))]]
        due = details("connect4-5x5")["classes"] / statistics.median(seconds) / 1e6
        rate = details(variant)["classes"] / large.seconds / 1e6
        yield Row(
            f"`{' '.join(['generate', variant, *flags])} --memory 2G`",
            f"{rate:.1f} million classes a second, {large.megabytes:.0f} MB",
            f"`connect4-5x5`, {'lean' if flags else 'full'}",
            f"{due:.1f} million",
            f"{rate / due:.2f}x",
        )


def cluster_rows(runs: int) -> Iterator[Row]:
    """The workers are running before the clock starts, as a cluster's are."""
    from distributed import LocalCluster

    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as local:
        os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)  # Dask's, which would slow the threads
        remote = ["--cluster", local.scheduler_address]
        for variant, flags in (
            ("connect4-5x5", []),
            ("mnk-5x4-k4", ["--lean"]),
            ("draughts-n5", ["--lean"]),
            ("chess-krbvkr", ["--lean"]),
        ):
            solve = generate(variant, *flags, "--threads", "2")
            measure([*generate(variant.replace("-n5", "-n3"), *flags), *remote])  # compiles
            ours, threads = side_by_side([[*solve, *remote], solve], runs)
            what = f"`{' '.join(['generate', variant, *flags])}` on two one-thread workers"
            yield time_row(what, ours, "two threads", threads)


def chess_rows(peer: str, runs: int) -> Iterator[Row]:
    """`peer` is de Man's pawnless generator. Both sides make the smaller tables beforehand."""
    folder, threads = Path(os.environ["TABLEBASE_DIR"]), str(os.cpu_count())
    measure([*generate("chess-n3", "--lean"), "chess-n4"])
    size = sum(details(path.name)["bytes"] for path in folder.glob("chess-*")) / 1e6
    what, ratio = "the 35 lean chess tables of 3 and 4 pieces", f"{size / GAVIOTA_MB:.2f}x"
    yield Row(what, f"{size:.1f} MB", "Gaviota's, as published", f"{GAVIOTA_MB} MB", ratio)
    theirs = ["env", "-C", str(folder), "RTBPATH=.", str(Path(peer).absolute()), "-t", threads]
    for material in ("KQvK", "KRvK", "KBvK", "KNvK", "KRBvK", "KRvKB", "KRvKR"):
        measure([*theirs, material])
    for material, flags in (("KQvKR", []), ("KBNvK", []), ("KRvKN", []), ("KRBvKR", ["-g"])):
        variant = f"chess-{material.lower()}"
        own, other = side_by_side([generate(variant, "--lean"), [*theirs, *flags, material]], runs)
        against = "de Man's, solving alone" if flags else "de Man's, files written"
        yield time_row(f"`generate {variant} --lean`", own, against, other)
    yield Row("its peak memory", f"{own.megabytes:.0f} MB")


def own_game_rows(runs: int) -> Iterator[Row]:
    rules = str(Path(__file__).with_name("own_game.py"))
    solve, costs, bare = generate("trio", "--lean", "--rules", rules), [], []
    for _ in range(runs + 1):
        with tempfile.TemporaryDirectory() as cache:  # or the positions are listed only once
            costs.append(measure(["env", f"XDG_CACHE_HOME={cache}", *solve]))
        bare.append(Cost(float(subprocess.check_output([sys.executable, rules])), 0))
    ours, theirs = statistics.median_low(costs[1:]), statistics.median_low(bare[1:])
    what = f"a plain-Python game of {details('trio')['positions']:,} positions, lean"
    yield time_row(what, ours, "its own functions", theirs)


def label_rows(runs: int) -> Iterator[Row]:
    variant, folder = "connect4-5x4", Path(os.environ["TABLEBASE_DIR"])
    full, labels, out = generate(variant), [], str(folder / "out.csv")
    measure(full)
    for millions in (1, 8):
        boards = str(folder / f"boards-{millions}.csv")
        query = (
            f"SELECT board FROM (FROM positions USING SAMPLE 1000000), range({millions}) t(n) "
            "ORDER BY hash(key, n)"
        )
        measure([*TABLEBASE, "sql", variant, query, "--out", boards, "--force"])
        labels.append([*TABLEBASE, "label", variant, boards, "--out", out, "--force"])
    measure(labels[0])
    lookup = [sys.executable, "-c", LOOKUP, variant, str(folder / "boards-1.csv")]
    one, eight, solve, looked_up = side_by_side([*labels, full, lookup], runs)
    yield time_row("`label` of a million boards, CSV to CSV", one, f"`generate {variant}`", solve)
    yield memory_row("peak memory on eight million", eight, "on one million", one)
    yield time_row("`lookup` of the same million, as a list", looked_up, "that `label`", one)


def tableless_rows(runs: int) -> Iterator[Row]:
    games = 10_000_000
    measure([*TABLEBASE, "odds", "mnk-5x5-k5", "--games", "1"])
    (cost,) = side_by_side([[*TABLEBASE, "odds", "mnk-5x5-k5", "--games", str(games)]], runs)
    rate = f"{games / cost.seconds / 1e6:.1f} million games a second"
    yield Row(f"`odds mnk-5x5-k5 --games {games}`", rate)
    for warm in ("connect4-7x6", "tictactoe"):
        measure([*TABLEBASE, "count", warm, "--plies", "2"])
    for command in (
        "count connect4-7x6 --plies 14",
        "count mnk-5x5-k5 --plies 25",
        "odds mnk-5x5-k5",
        "odds mnk-5x5-k4",
        "odds mnk-7x4-k4",
    ):
        (cost,) = side_by_side([[*TABLEBASE, *command.split()]], runs)
        yield Row(f"`{command}`", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


def proof_rows(runs: int) -> Iterator[Row]:
    """bitbully runs once, for it takes minutes; it finds the distance as well as the winner."""
    if importlib.util.find_spec("bitbully"):
        prove = [*TABLEBASE, "prove", "connect4-7x6", "--force"]
        measure([*prove, "--moves", "4 4 4 4 4 4 3 3 3 3 3 3"])  # compiles
        theirs = measure([sys.executable, "-c", BITBULLY])
        commands = {
            "`prove connect4-7x6 --no-certificate`": [*prove, "--no-certificate"],
            "the same with its certificate": prove,
            "`verify connect4-7x6-proof`": [*TABLEBASE, "verify", "connect4-7x6-proof"],
        }
        for what, cost in zip(commands, side_by_side(list(commands.values()), runs), strict=True):
            yield time_row(what, cost, "bitbully, with no book", theirs)


def openspiel_rows(runs: int) -> Iterator[Row]:
    # Its value iteration imports cvxpy, which it does not install.
    if all(map(importlib.util.find_spec, ("pyspiel", "cvxpy"))):
        ours = generate("connect4-4x4")
        measure(ours)
        own, theirs = side_by_side([ours, [sys.executable, "-c", OPENSPIEL]], 1)  # it takes minutes
        yield time_row("`generate connect4-4x4`, full", own, "OpenSpiel `value_iteration`", theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", action="append", default=[], metavar="VARIANT=PATH")
    parser.add_argument("--rtbgen", metavar="PATH", help="an existing binary from syzygy1/tb")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a pattern for the sections, such as lean|label")
    parser.add_argument("--dir", help="a library in which to leave the datasets")
    options = parser.parse_args()
    baselines = dict(entry.partition("=")[::2] for entry in options.baseline)
    for variant, path in baselines.items():
        if not os.access(path, os.X_OK):
            parser.error(f"give {variant} the path of an existing program, as {variant}=PATH")

    first = list(baselines.items())[:1]
    tables = {
        "Games without cycles": [
            *(partial(lean_rows, *pair) for pair in baselines.items()),
            *(partial(full_rows, *pair) for pair in first),
            partial(openspiel_rows),
        ],
        "Games with cycles or scores": [
            partial(rows, *pair) for pair in first for rows in (cyclic_rows, score_rows)
        ],
        "Chess": [partial(chess_rows, options.rtbgen)] if options.rtbgen else [],
        "A game in plain Python": [partial(own_game_rows)],
        "Questions and files": [
            partial(query_rows, list(baselines)),
            *map(partial, (explorer_rows, label_rows, tableless_rows)),
        ],
        "Large solves and clusters": [partial(large_rows), partial(cluster_rows)],
        "Proofs": [partial(proof_rows)],
    }
    with tempfile.TemporaryDirectory() as library:
        os.environ["TABLEBASE_DIR"] = options.dir or library
        for title, sections in tables.items():
            if wanted := [own for own in sections if re.search(options.only, own.func.__name__)]:
                print(f"\n## {title}\n\n{HEADER}")
            for row in (row for section in wanted for row in section(options.runs)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
