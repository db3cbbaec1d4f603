"""The `loe` command: parse, call, present. It has no rules of its own.

`COMMANDS` says which file has each command. `terminal` holds what they are all given, and how they answer.
"""

import atexit
import gc
import io
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import wraps
from importlib import import_module
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from loe import __version__
from loe.cli.terminal import PROGRESS, Options, emit, from_home, problem_lines, with_paths_expanded
from loe.rules.problems import Problem, Refused, Unreadable

# Each command is `module.function`, and is imported only if it is the one being run.
COMMANDS = {
    "Starting": {
        "demo": "start.demo",
        "init": "start.init",
        "template": "player.template",
        "catalogue": "start.catalogue",
        "import": "start.import_powers",
        "table": "start.table",
    },
    "Each month": {
        "submit": "month.submit",
        "orders": "month.orders",
        "settle": "month.settle",
        "turn": "month.turn",
        "status": "month.status",
        "news": "month.news",
    },
    "War": {"forces": "moderator.forces", "battle": "moderator.battle"},
    "The moderator's word": {
        "apply": "moderator.apply",
        "rule": "moderator.rule",
        "event": "moderator.event",
        "tell": "moderator.tell",
        "place": "moderator.place",
        "pass": "moderator.pass_power",
        "announce": "moderator.announce",
        "deadline": "moderator.deadline",
        "adjust": "moderator.adjust",
        "void": "moderator.void",
        "undo": "moderator.undo",
    },
    "The books": {
        "audit": "books.audit",
        "statement": "books.statement",
        "budget": "books.budget",
        "report": "books.report",
        "geodes": "books.geodes",
        "export": "books.export",
        "backup": "books.backup",
        "restore": "books.restore",
    },
    "With no campaign": {
        "check": "player.check",
        "verify": "player.verify",
        "cost": "cost.COMMANDS",
        "roll": "dice.roll",
        "odds": "dice.odds",
    },
    "Web pages": {"serve": "start.serve", "links": "start.links"},
}
_Json = Annotated[bool, typer.Option("--json", help="Answer with one JSON object and nothing else.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"loe {__version__}")
        raise typer.Exit


def _before(
    folder: Annotated[Path, typer.Option("-C", metavar="DIR", help="The campaign's folder.")] = Path(),
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """The turn processor for Lords of Ether. Start with: loe demo"""
    Options.folder = from_home(folder)


def _as_command(function: Callable[..., None]) -> Callable[..., None]:
    """Give a function what every command has: `--json`, expanded paths, and a refusal's problems with exit status 1."""

    @wraps(function)
    def run(as_json: bool, **arguments: Any) -> None:
        Options.as_json = as_json
        try:
            with closing(PROGRESS):
                function(**with_paths_expanded(arguments))
        except (Refused, Unreadable) as error:
            problems = error.problems if isinstance(error, Refused) else (Problem("unreadable", str(error)),)
            if as_json:
                emit({"problems": problems})
            else:
                typer.echo("\n".join(problem_lines(problems)), err=True)
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            typer.echo("Stopped. A change is made whole or not at all; loe status shows which.", err=True)
            raise

    json = Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=_Json)
    vars(run)["__signature__"] = Signature([*signature(function).parameters.values(), json])
    return run


def _app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, callback=_before)
    named = arguments[2:3] if arguments[:1] == ["-C"] else arguments[:1]
    everything = [(panel, name, path) for panel, commands in COMMANDS.items() for name, path in commands.items()]
    for panel, name, path in [command for command in everything if command[1] in named] or everything:
        module, attribute = path.split(".")
        command = getattr(source := import_module(f"loe.cli.{module}"), attribute)
        if callable(command):
            app.command(name, rich_help_panel=panel)(_as_command(command))
        else:
            group = typer.Typer(no_args_is_help=True)
            app.add_typer(group, name=name, help=source.__doc__, rich_help_panel=panel)
            for subcommand in [each for each in command if each.__name__ in arguments] or command:
                group.command()(_as_command(subcommand))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command: the given one, or else the program's own arguments."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(500_000)  # the state has no cycles, and looking for them took a tenth of a turn
    sys.setswitchinterval(0.0005)  # A worker stands idle until a thread here has taken its result.
    Options.is_whole_program = arguments is None
    if arguments is None:
        atexit.register(gc.freeze)  # Otherwise Python searches every object for cycles once more, on its way out.
    words = _folder_first(list(sys.argv[1:] if arguments is None else arguments))
    # Left to read the command line itself, Typer would take every argument for a path on Windows.
    _app(words)(words, prog_name="loe")


def _folder_first(words: list[str]) -> list[str]:
    """`-C DIR` may be typed after the command too."""
    at = words.index("-C") if "-C" in words[:-1] else 0
    return [*words[at : at + 2], *words[:at], *words[at + 2 :]]
