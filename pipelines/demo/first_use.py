"""Where the synthetic clinic's export lies in an output folder, and simulating it on first use."""

import tempfile
from pathlib import Path

from ...schemas.study.study import Study
from .export import write_export

DEMO_EXPORT = "demo-export"


def demo_export(study: Study, output: Path) -> Path:
    """The export's folder: a new one per scale, since one that the user may have edited is never replaced."""
    return output / (DEMO_EXPORT if study.demo_scale in (None, 1) else f"{DEMO_EXPORT}-{study.demo_scale:g}")


def simulate_on_first_use(study: Study, output: Path) -> None:
    """Write the export if the study reads it and it is not there. From then on it is the user's to edit."""
    export = demo_export(study, output)
    if study.demo_scale and study.input == export and not export.exists():
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=output) as scratch:
            draft = Path(scratch) / export.name
            draft.mkdir(mode=0o700)
            write_export(draft, study.demo_scale)
            for file in draft.iterdir():
                file.chmod(0o600)
            draft.rename(export)
