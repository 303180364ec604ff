"""How the wide benchmark's scripts time their jobs, and tell the results."""

import contextlib
import json
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping

# A job may give a score, as a float.
Job = Callable[[], object]
MAX_RUNS = 3
# No further run starts after this many seconds.
PATIENCE = 0.5


def timed(job: Job) -> dict[str, float]:
    """The seconds of the fastest run, and any score."""
    times: list[float] = []
    while len(times) < MAX_RUNS and sum(times) < PATIENCE:
        start = time.perf_counter()
        outcome = job()
        times.append(time.perf_counter() - start)
    return {"seconds": min(times), **({"score": outcome} if isinstance(outcome, float) else {})}


def report(jobs: Mapping[str, Job], wanted: Iterable[str]) -> None:
    """Print JSON for the `wanted` jobs that are known."""
    warnings.simplefilter("ignore")
    with contextlib.redirect_stdout(sys.stderr):
        results = {name: timed(jobs[name]) for name in wanted if name in jobs}
    print(json.dumps(results))
