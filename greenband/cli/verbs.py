"""Each verb is a thin call to the function of the same name."""

import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import greenband
from greenband.errors import UserError
from greenband.serving import DEFAULT_HOST, DEFAULT_PORT

app = typer.Typer(
    help="Train and tune traffic controllers, and prove them in SUMO.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Experiment = Annotated[str, typer.Argument(metavar="EXPERIMENT", help="A built-in name or a YAML file.")]
Assignments = Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="See `list EXPERIMENT`.")]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder or a policy file.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the run.")]
Address = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="An existing Ray cluster, or 'auto'.")]


@app.command("list")
def list_(experiment: Annotated[str | None, typer.Argument(metavar="[EXPERIMENT]")] = None) -> None:
    """Show what is built in, or an experiment's settings."""
    for title, entries in (greenband.describe(experiment) if experiment else greenband.catalog()).items():
        width = min(max(map(len, entries), default=0), 28)
        print(f"{title}:", *(f"  {name:<{width}}  {line}".rstrip() for name, line in entries.items()), sep="\n")


@app.command()
def train(experiment: Experiment, settings: Assignments = None, out: Out = None, address: Address = None) -> None:
    """Learn a controller, and score it beside the baselines."""
    _run(greenband.train, experiment, out=out, address=address, **_parsed(settings))


@app.command()
def tune(experiment: Experiment, settings: Assignments = None, out: Out = None, address: Address = None) -> None:
    """Run a search or a seed sweep, and confirm the winner."""
    _run(greenband.tune, experiment, out=out, address=address, **_parsed(settings))


@app.command()
def resume(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of an interrupted run.")],
    settings: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Such as cpus=4.")] = None,
    address: Address = None,
) -> None:
    """Finish a run from its last checkpoint."""
    _run(greenband.resume, run, address=address, **_parsed(settings))


@app.command()
def evaluate(
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO", help="A built-in name or a path.")],
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="CONTROLLER... [KEY=VALUE]...", help="Names, run folders, files or module:Class."),
    ],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the results.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line per controller and seed.")] = False,
) -> None:
    """Compare controllers on the same seeds."""
    settings = [text for text in arguments if re.match(r"[\w.-]+=", text) and not Path(text).exists()]
    controllers = [text for text in arguments if text not in settings]
    if "scenario" in _parsed(settings):
        raise UserError("the scenario is the first argument of `evaluate`, not a setting")
    result = greenband.evaluate(scenario, *controllers, out=out, **_parsed(settings))
    print("\n".join(map(json.dumps, result.rows)) if as_json else result)


@app.command()
def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders; several are compared.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to write the page.")] = None,
) -> None:
    """Write the results as one HTML page."""
    print(f"Report: {greenband.report(*runs, out=out)}")


@app.command()
def export(
    run: Run,
    to: Annotated[
        str,
        typer.Option(metavar="FORMAT", help="A plan: sumo or csv. A signal policy: onnx. Bus routes: geojson or csv."),
    ],
    settings: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Such as scenario=.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default in RUN/exports.")] = None,
) -> None:
    """Write a run's plan, policy or routes for other tools."""
    print(greenband.export(run, to, out, **_parsed(settings, "to")))


@app.command()
def serve(
    run: Run,
    settings: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Such as replicas=2.")] = None,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token in GREENBAND_TOKEN.")] = DEFAULT_HOST,
    port: Annotated[int, typer.Option(help="0 takes any free one.")] = DEFAULT_PORT,
    address: Address = None,
) -> None:
    """Answer requests over HTTP with a run's policy, until Ctrl-C."""
    parsed = _parsed(settings, "host", "port")
    if "token" in parsed:
        raise UserError("other users can read a command line, so put the token in the variable GREENBAND_TOKEN")
    with suppress(KeyboardInterrupt), greenband.serve(run, host=host, port=port, address=address, **parsed) as server:
        facts = ", ".join(
            f"{key}={value}" for key, value in server.about().items() if not isinstance(value, dict | list)
        )
        print(f"{facts}\nServing at {server.url}; the API is described at {server.url}/docs", flush=True)
        server.wait()


def _parsed(assignments: list[str] | None, *options: str) -> dict[str, Any]:
    from greenband.runs.yaml_text import parse_assignment  # `--help` and `list` do without YAML

    settings = dict(map(parse_assignment, assignments or []))
    for option in {"out", "address", *options} & settings.keys():
        raise UserError(f"{option} is an option: write --{option} {settings[option]}")
    return settings


def _run(verb: Callable[..., "greenband.Result"], target: str | Path, /, **arguments: Any) -> None:
    try:
        result = verb(target, **arguments)
    except KeyboardInterrupt as interruption:
        print("; ".join(["Interrupted", *interruption.args]), file=sys.stderr)
        raise typer.Exit(130) from None
    print(f"{result}\nRun folder: {result.folder}")
