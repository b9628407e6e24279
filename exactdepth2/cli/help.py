"""Help in groups: commands by who uses them, and flags by what they set."""

import click

_COMMANDS = {
    "To learn from a table": "run batch",
    "To check the proof": "check expected errata refute adversary",
    "To confirm a certificate, as a referee": "verify",
    "To test your own implementation": "validate compare audit fixtures",
    "To see the geometry": "cells weights",
}
_FLAGS = {
    "Table": "label positive columns categories skip-missing scale header format mass",
    "Learner": "model transfer variant profile fan-in norm delta rate monotone range box neuron",
    "Accuracy of the client": "tolerance precision samples",
    "Size and speed": "max-blocks workers scheduler timeout",
    "Files to write": "save save-network ledger certificate junit plot",
    "What is printed": "digits all json help",
}
"""A flag that is not here is particular to its command, and comes first."""


class GroupedFlags(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        heading_of = {f"--{flag}": h for h, flags in _FLAGS.items() for flag in flags.split()}
        groups: dict[str, list[tuple[str, str]]] = {h: [] for h in ("Options", *_FLAGS)}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (line := option.get_help_record(ctx)):
                groups[heading_of.get(max(option.opts, key=len), "Options")].append(line)
        for heading, lines in groups.items():
            if lines:
                with formatter.section(heading):
                    formatter.write_dl(lines)


class GroupedCommands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{n:9}", self.commands[n].get_short_help_str(80)) for n in names.split()]
                )
