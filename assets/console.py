"""What a run prints: a plain line per stage, and one plain message if it fails.

Dagster's own console log would bury these under its events and stack traces. It is switched off in
`dagster.yaml` and by `QUIET`; the UI still has every event, and shows these lines as the step's stderr.
"""

import sys

QUIET = {"console": {"config": {"log_level": "CRITICAL"}}}


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
