"""The `cgtkg` command. Each subcommand imports what it needs, so that `--help` is instant."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..pipelines.garbage import pass_over_new_objects, seldom_collecting
from ..schemas import __version__
from ..schemas.errors import RunFailedError, UserError, guarded
from .console import STOPPED, console, interrupts_kept, logging_to

# Patient codes may begin with a minus sign, as OMOP's do.
_TAKES_PATIENT = {"ignore_unknown_options": True}
_RESUMABLE = ("build", "run", "tune")
_PATH = click.Path(path_type=Path)
_study = click.option(
    "--study",
    envvar="CGTKG_STUDY",
    help="A built-in study or a study file.  [default: the output folder's, else demo]",
)
_input = click.option(
    "--input", "records", envvar="CGTKG_INPUT", help="The records: a file, a folder or a database's URL."
)
_output = click.option(
    "--output", envvar="CGTKG_OUTPUT", help="The output folder.  [default: output/<study>]"
)


_replace = click.option(
    "--replace",
    envvar="CGTKG_REPLACE",
    is_flag=True,
    help="Let the output folder's study give way to another.",
)
_release = click.option(
    "--release", metavar="NAME", help="A release, or last-trained.  [default: the newest, else last-trained]"
)


def _folder_options(command: Callable[..., None]) -> Callable[..., None]:
    return _study(_input(_output(command)))


def _model_options(command: Callable[..., None]) -> Callable[..., None]:
    model = click.option("--model", help="A trained model.  [default: the best on validation]")
    cohort = click.option("--cohort", help="The cohort that it was trained on.  [default: all]")
    return model(cohort(command))


def _built_folder(study: str | None, records: str | None, output: str | None) -> Path:
    from .workspace import locate_results

    if records and "://" in records:
        # The folder remembers no password, so a database's is taken from there.
        os.environ["CGTKG_INPUT"] = records
    return locate_results(study, records, output)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        """Run a subcommand. Whatever stops it ends in one plain line."""
        try:
            with interrupts_kept():
                return super().invoke(context)
        except click.UsageError as error:
            if "://" in error.format_message():  # It would repeat the password.
                raise click.UsageError(
                    "A database's URL goes after --input or --records.", error.ctx
                ) from None
            raise
        except KeyboardInterrupt:
            click.echo(STOPPED if context.invoked_subcommand in _RESUMABLE else "Stopped.", err=True)
            context.exit(128 + signal.SIGINT)


@click.group(cls=_Commands)
@click.version_option(__version__)
def cgtkg() -> None:
    """From clinical visit records to a temporal knowledge graph, and ranked next diagnoses and medicines."""


@cgtkg.command()
@_folder_options
@_replace
def run(records: str | None, **options: Any) -> None:
    """Build the graph, train the models and write the reports."""
    from . import api

    api.run(input=records, **options)


@cgtkg.command()
@_folder_options
@_replace
@seldom_collecting()
def build(records: str | None, **options: Any) -> None:
    """Build the graph, the splits and the quality report. Trains nothing."""
    from . import api

    api.build(input=records, **options)
    pass_over_new_objects()


@cgtkg.command()
@click.option("--model", required=True, help="The model whose settings to search.")
@click.option(
    "--trials", default=20, show_default=True, type=click.IntRange(1), help="Counting earlier ones."
)
@click.option(
    "--metric",
    default="mrr",
    show_default=True,
    type=click.Choice(["mrr", "mrr_new"], case_sensitive=False),
    help="The validation score to raise.",
)
@click.option("--cohort", help="The cohort to train on.  [default: all, else the largest]")
@click.option("--today", is_flag=True, help="Tune for the setting 'today'.")
@_folder_options
def tune(records: str | None, **options: Any) -> None:
    """Search a model's settings on validation. Never scores test."""
    from . import api

    click.echo(api.tune(input=records, **options).summary(), nl=False)


@cgtkg.command()
@click.argument("split", type=_PATH)
@click.option("--model", "models", multiple=True, help="Check only this one.  [default: all]")
@click.option(
    "--device", default="cuda", type=click.Choice(["cuda", "cpu"]), help="cpu gives the CPU's times."
)
def check_gpu(split: Path, **options: Any) -> None:
    """Compare each model on the GPU and the CPU, on a split folder."""
    from ..model.check_gpu import check_gpu

    check_gpu(split, **options)


@cgtkg.command()
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535), help="On 127.0.0.1.")
@_folder_options
def ui(port: int, **folders: Any) -> None:
    """Open the Dagster UI for one study."""
    from .defs.ui import HOST, serve_ui
    from .workspace import Workspace

    workspace = Workspace.open(**folders)
    try:
        with serve_ui(workspace, port) as dagster:
            click.echo(f"Study '{workspace.study.name}' is on http://{HOST}:{port}. Ctrl-C stops the UI.")
            dagster.wait()
    except KeyboardInterrupt:
        click.echo("The UI is stopped.")
    else:
        raise UserError("Dagster's UI has ended. Its own message is above.")


@cgtkg.command()
@click.argument("file", metavar="FILE_OR_URL")
@click.option("--to", type=_PATH, help="The study file to write.  [default: FILE's name, .yaml]")
def init(file: str, to: Path | None) -> None:
    """Draft a study file from an export or a database."""
    from ..pipelines.draft import describe_draft, draft_study, next_step
    from ..schemas.study.input import locate_input

    records = locate_input(file)
    to = to or Path(f"{records.name.split('.')[0] or 'study'}.yaml")
    if to.exists():
        raise UserError(f"{to} exists already. Name another file with --to.")
    to.write_text(draft_study(records, to), encoding="utf-8")
    click.echo(describe_draft(to, records))
    click.echo(next_step(to))


@cgtkg.command()
@click.argument("name")
@click.option("--by", "signed_by", help="Who signs it off.  [default: your login name]")
@click.option("--as-built", is_flag=True, help="Accept that the records have moved on since the build.")
@_folder_options
def release(name: str, signed_by: str | None, as_built: bool, **folders: Any) -> None:
    """Freeze the graph, splits, terms, models and reports as release NAME."""
    from . import api

    made = api.release(_built_folder(**folders), name, signed_by=signed_by, as_built=as_built)
    click.echo(
        f"Wrote {made.folder}, signed off by {made.card.signed_by}. Its fingerprint is {made.fingerprint}."
    )
    click.echo(
        "Forecasts now come from it."
        if made.card.runs
        else "It has no models, so it serves no forecast. For a release that does, run `cgtkg run` first."
    )


@cgtkg.command()
@_folder_options
def releases(**folders: Any) -> None:
    """List the releases, and what still holds withdrawn patients."""
    from .commands.list_releases import describe_releases, describe_withdrawals

    output = _built_folder(**folders)
    click.echo(describe_releases(output))
    for sentence in describe_withdrawals(output):
        click.echo(sentence)


@cgtkg.command()
@click.argument("name")
@click.option("--to", required=True, type=_PATH, help="The new folder. It then serves as --output.")
@click.option("--without-patients", is_flag=True, help="Leave out every patient's code, facts and ranks.")
@click.option("--keep-rare-names", is_flag=True, help="With that, keep names that under 11 patients have.")
@_folder_options
def copy_release(name: str, to: Path, without_patients: bool, keep_rare_names: bool, **folders: Any) -> None:
    """Copy release NAME, whole or for serving alone."""
    from .commands.copy_release import copy_release, describe_copy

    output = _built_folder(**folders)
    copy = copy_release(output, name, to, without_patients=without_patients, keep_rare_names=keep_rare_names)
    click.echo(describe_copy(copy))


@cgtkg.command()
@click.option("--release", metavar="NAME", help="Check this release instead, against its own checksums.")
@_folder_options
def verify(release: str | None, **folders: Any) -> None:
    """Check every output against its recorded lineage."""
    from .commands.verify import verify, verify_release

    if sentence := verify_release(output := _built_folder(**folders), release):
        click.echo(sentence)
        return
    faults, left_over, not_made = verify(output)
    if not_made:
        click.echo(f"Not made yet, or not in full: {', '.join(not_made)}, and all that follows from them.")
    for name in left_over:
        click.echo(f"{name} is stale, and no longer part of the study. You can delete it.")
    for name, reasons in faults.items():
        for reason in reasons:
            click.echo(f"{name}: {reason}")
    if unsound := sum(map(bool, faults.values())):
        raise UserError(
            f"{unsound} of {len(faults)} outputs are unsound. Mend any failure, then run `cgtkg run`."
        )
    click.echo(f"All {len(faults)} outputs match their lineage.")


@cgtkg.command()
@click.option("--records", "new_records", help="New or whole records, in the study's layout.")
@click.option("--patients", type=_PATH, help="A table whose patient_id column lists whom to forecast for.")
@click.option("--to", required=True, type=_PATH, help="The .xlsx, .csv or .parquet file to write.")
@click.option("--top", default=10, show_default=True, type=click.IntRange(1), help="Candidates per target.")
@click.option("--today", is_flag=True, help="Each patient's last visit is the one in progress.")
@click.option("--alone", is_flag=True, help="Read the records without the history that the folder holds.")
@_model_options
@_release
@_folder_options
def predict(
    new_records: str | None,
    to: Path,
    study: str | None,
    records: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Rank candidates for each patient's next visit."""
    from .api import predict

    forecast = predict(_built_folder(study, records, output), new_records, to=to, **options)
    click.echo(f"{forecast.summary()}\nWrote {to}")


@cgtkg.command()
@click.option("--records", "other_records", help="Other records, in the study's layout.")
@click.option("--since", metavar="DATE", help="Score the study's own patients' visits from this day on.")
@click.option("--to", required=True, type=_PATH, help="The folder to write the scores and their page to.")
@click.option("--model", help="A trained model, to score beside recurrence.  [default: all]")
@click.option("--cohort", help="The cohort that it was trained on.  [default: every one]")
@_release
@_folder_options
def evaluate(
    other_records: str | None,
    to: Path,
    study: str | None,
    records: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Score trained models on other records, or on later weeks."""
    from .api import evaluate

    evaluate(_built_folder(study, records, output), other_records, to=to, **options)
    click.echo(f"Wrote {to}")


@cgtkg.command(context_settings=_TAKES_PATIENT)
@click.argument("patient")
@_model_options
@_release
@_folder_options
def explain(patient: str, study: str | None, records: str | None, output: str | None, **options: Any) -> None:
    """Write a patient's case page."""
    from .commands.explain import write_case_page

    with logging_to([console()]):
        page = write_case_page(_built_folder(study, records, output), patient, **options)
    click.echo(f"Wrote {page}")


@cgtkg.command()
@click.argument("entity")
@click.option("--top", default=20, show_default=True, type=click.IntRange(1), help="Rows to show.")
@_model_options
@_release
@_folder_options
def drivers(entity: str, study: str | None, records: str | None, output: str | None, **options: Any) -> None:
    """List the history that matters most for predicting ENTITY, over a cohort."""
    from .commands.drivers import history_that_matters

    with logging_to([console()]):
        table = history_that_matters(_built_folder(study, records, output), entity, **options)
    if table.num_rows:
        click.echo(table.to_pandas().to_string(index=False, float_format="{:.3f}".format))
    else:
        click.echo("No earlier fact that enough of these patients share to be named carries any weight.")


@cgtkg.command(context_settings=_TAKES_PATIENT)
@click.argument("fact", nargs=3, metavar="PATIENT RELATION ENTITY")
@click.argument("visit", type=int)
@click.option("--ids", is_flag=True, help="The first three are ids, as in quadruples.parquet.")
@_folder_options
def trace(fact: tuple[str, str, str], visit: int, ids: bool, **folders: Any) -> None:
    """Find the file, row and column that a fact came from."""
    from .commands import trace as tracing

    output = _built_folder(**folders)
    if ids:
        subject_id, relation_id, object_id = (click.INT(part) for part in fact)
        origins = tracing.trace_quadruple(output, subject_id, relation_id, object_id, visit)
    else:
        origins = tracing.trace(output, *fact, visit)
    click.echo("\n".join(map(str, origins)))


def main() -> None:
    # SIGTERM then unwinds as Ctrl-C does, so scratch folders are deleted.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Or Python spends over a second on freeing, one by one, the objects of a process that is ending.
    atexit.register(gc.freeze)
    try:
        guarded(cgtkg)
    except RunFailedError:
        # Other steps have gone on since the error, and their lines read like success.
        sys.exit("The run has failed: see the error above.")
    except UserError as error:
        sys.exit(f"Error: {error}")
