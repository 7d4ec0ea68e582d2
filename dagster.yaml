# Nothing is reported to anybody.
telemetry:
  enabled: false
nux:
  enabled: false

# The console gets a plain line per stage from cgtkg itself. The UI keeps every event.
python_logs:
  python_log_level: CRITICAL

# Runs from the command line and from the UI share one history.
storage:
  sqlite:
    base_dir: .dagster/history
local_artifact_storage:
  module: dagster._core.storage.root
  class: LocalArtifactStorage
  config:
    base_dir: .dagster/storage
compute_logs:
  module: dagster._core.storage.local_compute_log_manager
  class: LocalComputeLogManager
  config:
    base_dir: .dagster/logs
