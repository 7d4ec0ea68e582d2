"""What happens when a plugin's code is no longer the one that a run was trained with."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..schemas.errors import PluginError
from ..schemas.messages import lazy_gettext
from ..schemas.store.plugin_runs import Stamp
from ..schemas.store.release_marks import is_release
from ..schemas.study.models.plugins import Plugin, find_model

log = logging.getLogger(__name__)


@contextmanager
def minding_changed_code(name: str, run: Path) -> Iterator[None]:
    """Guard the loading of a run. Changed code is refused in a release, and elsewhere warned of."""
    entry, stamp = find_model(name), Stamp.read(run)
    if not (isinstance(entry, Plugin) and stamp) or stamp.code == entry.code.version():
        yield
        return
    if any(map(is_release, run.parents)):
        raise PluginError(
            lazy_gettext(
                "The code of '{name}' is not the one that this release was trained with. Install that "
                "version, or run the study again and make a new release.",
                name=name,
            )
        )
    try:
        yield
    except (RuntimeError, ValueError):
        raise PluginError(
            lazy_gettext(
                "The class of '{name}' no longer fits its saved settings and weights. Install the version "
                "that was trained, or run the study again.",
                name=name,
            )
        ) from None
    log.warning("The code of '%s' has changed since it was trained, so its scores may be wrong.", name)
