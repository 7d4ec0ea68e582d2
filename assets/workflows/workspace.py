"""A study, and the output folder that it is built into."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import BaseModel, JsonValue, ValidationError

from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact, Produced
from ...schemas.store.files import atomic_write
from ...schemas.store.folder import require_output
from ...schemas.store.hashes import hash_file
from ...schemas.store.manifest import Recipe, Summary
from ...schemas.study.loading import load_study, locate_study
from ...schemas.study.study import Study

_DEMO_EXPORT = "demo-export"
_REMEMBERED = "study.json"


class Request(BaseModel):
    """The --study and --input that the user gave, in a form that holds from any folder."""

    study: str | None = None
    input: Path | None = None


class _Remembered(BaseModel):
    request: Request
    study: Study


@dataclass(frozen=True)
class Workspace:
    study: Study
    output: Path
    request: Request | None = None

    @classmethod
    def open(cls, study: str | Path | None, records: str | Path | None, output: str | Path | None) -> Self:
        """From the three options. An output folder named alone goes on with the study that it remembers."""
        folder = Path(output).expanduser().resolve() if output else None
        if folder and not study and not records and (folder / _REMEMBERED).is_file():
            request = _recall(folder).request
        else:
            request = Request(
                study=locate_study(study) if study else None,
                input=Path(records).expanduser().resolve() if records else None,
            )
        loaded = load_study(request.study, request.input)
        folder = folder or Path("output", loaded.name).resolve()
        return cls(_with_input(loaded, folder), folder, request)

    @classmethod
    def remembered(cls, output: Path) -> Self:
        """The study as it stood when the folder was last built."""
        remembered = _recall(output)
        return cls(remembered.study, output.resolve(), remembered.request)

    def remember(self) -> None:
        remembered = _Remembered(request=self.request or Request(), study=self.study)
        with atomic_write(self.output / _REMEMBERED) as draft:
            draft.write_text(
                remembered.model_dump_json(indent=2, exclude_unset=True, by_alias=True), encoding="utf-8"
            )

    def remember_if_first(self) -> None:
        """So that a folder whose first build failed does not fall back on the demo."""
        if not (self.output / _REMEMBERED).exists():
            self.remember()

    def stage(self, name: str) -> Artifact:
        return Artifact.stage(self.output, name)

    def splits(self) -> list[Artifact]:
        return [Artifact.split(self.output, cohort) for cohort in self.study.cohorts]

    def produce(
        self,
        artifact: Artifact,
        write: partial[Summary],
        *,
        inputs: Iterable[Artifact] = (),
        sources: Iterable[Path] = (),
        settings: Mapping[str, JsonValue] | None = None,
    ) -> Produced:
        """Have `write` make the artifact, unless its code and all that it reads are unchanged."""
        recipe = Recipe.of(
            write.func.__module__.removeprefix("cgtkg."),
            inputs=[upstream.verified_manifest() for upstream in inputs],
            sources={str(path): hash_file(path) for path in sources},
            settings=settings,
        )
        return artifact.produce(recipe, write)

    def run_stage(
        self,
        name: str,
        write: Callable[[Study, Path, Path], Summary],
        *,
        after: Iterable[str | Artifact],
        settings: Mapping[str, JsonValue] | None = None,
    ) -> Produced:
        """`produce`, for the usual stage: a function of the study, the output and the staging folder."""
        inputs = [self.stage(upstream) if isinstance(upstream, str) else upstream for upstream in after]
        stage = partial(write, self.study, self.output)
        return self.produce(self.stage(name), stage, inputs=inputs, settings=settings)


def _recall(output: Path) -> _Remembered:
    require_output(output)
    try:
        return _Remembered.model_validate_json((output / _REMEMBERED).read_bytes())
    except (FileNotFoundError, ValidationError):
        raise UserError(f"{output} does not remember a study. Build it with --study or --input.") from None


def demo_export(study: Study, output: Path) -> Path:
    """A folder per scale, since an export that the user may have edited is never written over."""
    return output / (
        _DEMO_EXPORT if study.demo_scale in (None, 1) else f"{_DEMO_EXPORT}-{study.demo_scale:g}"
    )


def _with_input(study: Study, output: Path) -> Study:
    if study.input is None:
        if study.demo_scale is None:
            raise UserError(f"Study '{study.name}' names no records. Give --input, or set CGTKG_INPUT.")
        return study.model_copy(update={"input": demo_export(study, output)})
    if study.input.is_relative_to(output) and not str(study.input).startswith(str(output / _DEMO_EXPORT)):
        raise UserError("The records lie inside the output folder. Name another --output, or move them.")
    return study
