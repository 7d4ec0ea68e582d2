"""What a run prints: a plain line per stage, and a plain message if it fails. The UI keeps the full log."""

import logging

import dagster as dg

from ..schemas.errors import UserError


class _PlainLines(logging.StreamHandler):  # type: ignore[type-arg]
    def emit(self, record: logging.LogRecord) -> None:
        if line := _line_for(record):
            print(line, file=self.stream, flush=True)


def _line_for(record: logging.LogRecord) -> str | None:
    event: dg.DagsterEvent | None = getattr(record, "dagster_event", None)
    if event is None:
        said: str = record.__dict__["dagster_meta"]["orig_message"]
        # Errors without an event only announce the steps that a failure made Dagster pass over.
        return said if record.levelno in (logging.INFO, logging.WARNING) else None
    if not event.is_step_failure or (error := event.step_failure_data.error) is None:
        return None
    error = error.cause or error
    if error.cls_name == "DagsterAssetCheckFailedError":
        return "Error: a blocking check failed, as told above."
    if error.cls_name == UserError.__name__:
        return "Error: " + error.message.partition(": ")[2].strip()
    return None if error.cls_name == dg.Failure.__name__ else error.to_string()


@dg.logger(description="A plain line per stage.")
def plain_console(context: dg.InitLoggerContext) -> logging.Logger:
    logger = logging.Logger("cgtkg")
    logger.addHandler(_PlainLines())
    return logger
