"""What a run prints: a plain line per stage, and one plain message if it fails.

Dagster's own console log would bury these under its events and stack traces. It is switched off in
`dagster.yaml` and by `QUIET`; the UI still has every event, and shows these lines as the step's stderr.
"""

import sys

import dagster as dg

QUIET = {"console": {"config": {"log_level": "CRITICAL"}}}


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def say_untold_failures(result: dg.ExecuteInProcessResult) -> None:
    """A `Failure` and a failed check have said their cause. Anything else, from the wiring, has not."""
    for event in result.get_step_failure_events():
        error = event.step_failure_data.error
        if error and error.cls_name not in ("Failure", "DagsterAssetCheckFailedError"):
            say(f"Error in {event.step_key}: {error.to_string()}")
