"""From clinical visit records to a temporal knowledge graph, and ranked next diagnoses and medicines.

    results = cgtkg.run("clinic.yaml")      # or cgtkg.open("output/clinic")
    results.metrics()
    cgtkg.predict(results.folder, "new.csv").table

`help(cgtkg.Study)` describes the keys of a study file.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .schemas import __version__
from .schemas.errors import UserError

if TYPE_CHECKING:
    from .assets.api import Forecast, Output, Study, build, evaluate, open, predict, release, releases, run

__all__ = [
    "Forecast",
    "Output",
    "Study",
    "UserError",
    "__version__",
    "build",
    "evaluate",
    "open",
    "predict",
    "release",
    "releases",
    "run",
]

if not TYPE_CHECKING:
    # On first use, so that `cgtkg --help` and a host that only trains import none of it.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'cgtkg' has no attribute '{name}'")
        return getattr(import_module(".assets.api", __name__), name)

    def __dir__() -> list[str]:
        return __all__
