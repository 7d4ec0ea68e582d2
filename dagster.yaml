# Nothing is reported to anybody.
telemetry:
  enabled: false
nux:
  enabled: false

# The console gets a plain line per stage from cgtkg itself. The event log keeps every event.
python_logs:
  python_log_level: CRITICAL

# Each study's history lies in its output folder, where `cgtkg ui` finds it.
storage:
  custom:
    module: cgtkg.assets.defs.history
    class: StudyHistory

# All that a step prints is in the event log already.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
