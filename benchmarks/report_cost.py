"""What the report costs: the CPU time of an evaluation with and without it, and the size of the page.

usage: python benchmarks/report_cost.py SCENARIO OUT

It runs one seed, which is the worst case: only seed 0 is filmed, and seeds after 2 are not recorded at all.
"""

import sys

import psutil

import greenband
from greenband.api.reporting import report

CONTROLLERS = ("plan", "actuated", "greedy", "max-pressure")


def timed(function, *arguments, **keywords):
    """The CPU time includes that of SUMO's processes."""
    before_s = sum(psutil.Process().cpu_times()[:4])
    result = function(*arguments, **keywords)
    return result, sum(psutil.Process().cpu_times()[:4]) - before_s


def main(scenario, out):
    greenband.evaluate("junction", "greedy", seeds=1, demand_scale=0.01)  # imports and compiles
    plain, plain_s = timed(greenband.evaluate, scenario, *CONTROLLERS, seeds=1, cpus=1)
    recorded, recorded_s = timed(greenband.evaluate, scenario, *CONTROLLERS, seeds=1, cpus=1, out=out)
    page, drawing_s = timed(report, out)
    print(f"without a report {plain_s:.1f} s, with one {recorded_s:.1f} s: {recorded_s / plain_s:.2f} times")
    print(f"drawing {drawing_s:.2f} s, {page.stat().st_size / 1e6:.2f} MB, same results: {plain.rows == recorded.rows}")


if __name__ == "__main__":
    main(*sys.argv[1:])
