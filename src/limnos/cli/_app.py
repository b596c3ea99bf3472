"""The command tree, and how a run ends."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from cyclopts import App, Group, Parameter

from limnos.cli import (
    _bloom,
    _demo,
    _incidents,
    _info,
    _people,
    _project,
    _read,
    _rounds,
    _routes,
    _serve,
    _source,
    _study,
    _terminal,
    _watch,
)
from limnos.cli._overwriting import refuse_clashes
from limnos.errors import LimnosError

app = App(
    name="limnos",
    help="Early warning for surface water from routine monitoring files.",
    default_parameter=Parameter(negative=()),
)
app.command(_demo.demo)
app.command(_read.read)
app.command(_watch.watch)
app.command(_info.info)
app.command(_serve.serve)

blooms = App(name="bloom", help="Forecast cyanobacterial blooms.")
blooms.command(_bloom.train)
blooms.command(_bloom.forecast)
blooms.command(_bloom.backtest)
blooms.command(_study.bloom, name="study")
app.command(blooms)

sources = App(name="source", help="Name the source of pollution in samples.")
sources.command(_source.train)
sources.command(_source.identify)
sources.command(_study.source, name="study")
app.command(sources)

unattended = Group("Unattended")
for each in (_rounds.run, _rounds.status, _rounds.log, _rounds.backup, _routes.ping):
    app.command(each, group=unattended)

projects = App(name="project", help="Set up what is looked after.", group=unattended)
projects.command(_project.add)
projects.command(_project.list_all, name="list")
projects.command(_project.show)
projects.command(_project.change, name="set")
projects.command(_project.remove)
app.command(projects)

feeds = App(name="feed", help="Say where a project's readings come from.", group=unattended)
feeds.command(_routes.add_feed, name="add")
feeds.command(_routes.settle_feed, name="settle")
feeds.command(_routes.remove_feed, name="remove")
app.command(feeds)

recipients = App(name="recipient", help="Say who is told.", group=unattended)
recipients.command(_routes.add_recipient, name="add")
recipients.command(_routes.test_recipients, name="test")
recipients.command(_routes.remove_recipient, name="remove")
app.command(recipients)

incidents = App(name="incidents", help="List, show and acknowledge incidents.", group=unattended)
incidents.default(_incidents.list_all)
incidents.command(_incidents.show)
incidents.command(_incidents.acknowledge)
app.command(incidents)

stations = App(name="station", help="Silence or retire a station.", group=unattended)
stations.command(_incidents.silence)
stations.command(_incidents.retire)
app.command(stations)

users = App(name="user", help="Say who may sign in to the page.", group=unattended)
users.command(_people.add_user, name="add")
users.command(_people.list_users, name="list")
users.command(_people.change_password, name="password")
users.command(_people.change_role, name="role")
users.command(_people.remove_user, name="remove")
app.command(users)

tokens = App(name="token", help="Give a logger or another program a secret.", group=unattended)
tokens.command(_people.add_token, name="add")
tokens.command(_people.list_tokens, name="list")
tokens.command(_people.revoke_token, name="revoke")
app.command(tokens)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments`, by default the program's own, and return its exit status."""
    _spare_idle_work()
    try:
        command, given, _ = app.parse_args(arguments, exit_on_error=True, print_error=True)
        refuse_clashes(given.arguments)
        if given.arguments.get("report"):
            from limnos.report.drawing import start_renderer

            start_renderer()
        with _terminal.showing_progress():
            status = command(*given.args, **given.kwargs)
        sys.stdout.flush()
    except LimnosError as error:
        _terminal.say("cli.error", error=error.message)
        return 1
    except KeyboardInterrupt:
        _terminal.say("cli.stopped")
        return 130
    except BrokenPipeError:
        _drop_output()
        return 141
    except OSError as error:
        _terminal.say("cli.incomplete", cause=error)
        _drop_output()
        return 1
    return int(status or 0)


# CPython keeps frames in blocks of 16 kB, and maps and unmaps one at each call across the end of a
# block. Deep in the imports that happened thousands of times. A large frame gets a larger block.
main.__code__ = main.__code__.replace(co_stacksize=2**15)


def _spare_idle_work() -> None:
    """Turn off library housekeeping that only slows a short command."""
    gc.set_threshold(200_000)  # by default, loading the libraries sets off hundreds of collections
    atexit.register(gc.freeze)  # or all is searched for cycles again on the way out
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or NumPy's idle threads keep a core


def _drop_output() -> None:
    """Python flushes once more on exit, which would fail in the same way."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
