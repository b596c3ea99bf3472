"""`limnos demo`."""

from pathlib import Path
from textwrap import indent

import limnos
from limnos.cli import _terminal
from limnos.messages import CLI, SIMULATED
from limnos.options import workspace_flag


def demo(*, out: Path = Path("limnos-demo")) -> None:
    """Run all three jobs on simulated data, and show the message that a simulated spill causes.

    Parameters
    ----------
    out
        The folder to write into.
    """
    reports = limnos.run_demo(out, voice=CLI)
    rounds = limnos.replay_spill(out)
    _terminal.say("cli.wrote_demo", path=out)
    _terminal.say("cli.note", note=SIMULATED)
    _terminal.line("cli.demo.spill")
    for each in rounds:
        _terminal.line("cli.demo.round", now=each.now, state=each.station.label)
        for letter in each.letters:
            print("", indent(f"{letter.title}\n\n{letter.body}", "    | ", bool), "", sep="\n")
    last = f"{rounds[-1].now:%Y-%m-%dT%H:%M}"
    _terminal.line("cli.demo.look", now=last, where=workspace_flag(out / "workspace"))
    print(f"\n{CLI('cli.open_these')}")
    for title, path in reports.items():
        print(f"  {title}: {path}")
