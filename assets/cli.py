"""The `cgtkg` command. Each subcommand imports what it needs, so that `--help` is instant."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click

from ..schemas.errors import UserError, guarded

_study = click.option(
    "--study", envvar="CGTKG_STUDY", help="A built-in study or a study file.  [default: demo]"
)
_input = click.option("--input", "records", envvar="CGTKG_INPUT", help="The file or folder of records.")
_output = click.option(
    "--output", envvar="CGTKG_OUTPUT", help="The output folder.  [default: output/<study>]"
)


def _folder_options(command: Callable[..., None]) -> Callable[..., None]:
    return _study(_input(_output(command)))


def _built_folder(study: str | None, records: str | None, output: str | None) -> Path:
    from ..schemas.study_file import load_study

    return Path(output).expanduser() if output else Path("output", load_study(study, records).name)


def _launch(job: Literal["run", "build"], study: str | None, records: str | None, output: str | None) -> None:
    from .launch import StudyResource, launch

    if not launch(job, StudyResource(study=study or "", input=records or "", output=output or "")):
        sys.exit(1)


@click.group()
@click.version_option(package_name="cgtkg")
def cgtkg() -> None:
    """From clinical visit records to a temporal knowledge graph, and ranked next diagnoses and medicines."""


@cgtkg.command()
@_folder_options
def run(**folders: Any) -> None:
    """Build the graph, train the models and write the reports."""
    _launch("run", **folders)


@cgtkg.command()
@_folder_options
def build(**folders: Any) -> None:
    """Build the graph, the splits and the quality report. Trains nothing."""
    _launch("build", **folders)


@cgtkg.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--to", type=click.Path(path_type=Path), help="The study file to write.  [default: FILE's name, .yaml]"
)
def init(file: Path, to: Path | None) -> None:
    """Draft a study file from an export."""
    from ..pipelines.draft import draft_study, lines_to_fill

    to = to or Path(f"{file.resolve().name.split('.')[0] or 'study'}.yaml")
    if to.exists():
        raise UserError(f"{to} exists already. Name another file with --to.")
    draft = draft_study(file, to)
    to.write_text(draft, encoding="utf-8")
    lines = ", ".join(map(str, lines_to_fill(draft)))
    task = f"Fill in line {lines}" if lines else "Read it through"
    click.echo(f"Wrote {to}. {task}, then run: cgtkg build --study {shlex.quote(str(to))}")


@cgtkg.command()
@_folder_options
def verify(**folders: Any) -> None:
    """Check every output against its recorded lineage."""
    from .workflows.verify import verify

    faults = verify(_built_folder(**folders))
    for name, reasons in faults.items():
        for reason in reasons:
            click.echo(f"{name}: {reason}")
    if unsound := sum(map(bool, faults.values())):
        raise UserError(
            f"{unsound} of {len(faults)} outputs are altered or stale. `cgtkg run` makes again those "
            "that the study names; a model that it no longer names is yours to delete."
        )
    click.echo(f"All {len(faults)} outputs match their lineage.")


def main() -> None:
    try:
        guarded(cgtkg)
    except UserError as error:
        sys.exit(f"Error: {error}")
