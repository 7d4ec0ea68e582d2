"""What each output was made from, gathered from the manifests, and whether that still holds."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from .artifact import MANIFEST, Artifact
from .files import atomic_write
from .manifest import FORMAT_VERSION, Manifest

LINEAGE = "lineage.json"
STALE = "stale: "


def find_artifacts(output: Path) -> list[Artifact]:
    stages = [Artifact.stage(output, path.stem) for path in output.glob("manifests/*.json")]
    folders = [
        path.parent for kind in ("splits/*", "models/*/*/*") for path in output.glob(f"{kind}/{MANIFEST}")
    ]
    portable = [Artifact.portable(folder.relative_to(output).as_posix(), folder) for folder in folders]
    return sorted(stages + portable, key=lambda artifact: artifact.name)


def _lineage(output: Path) -> dict[str, dict[str, object]]:
    return {
        (artifact.folder / file).relative_to(output).as_posix(): {
            "hash": file_hash,
            "part_of": artifact.name,
            "part_of_hash": manifest.content_hash,
            **manifest.recipe.model_dump(mode="json"),
            **({"versions": manifest.versions} if manifest.versions else {}),
        }
        for artifact in find_artifacts(output)
        if (manifest := artifact.manifest())
        for file, file_hash in manifest.files.items()
    }


def write_lineage(output: Path) -> None:
    lineage = {"format_version": FORMAT_VERSION, "outputs": _lineage(output)}
    with atomic_write(output / LINEAGE) as draft:
        draft.write_text(json.dumps(lineage, indent=2, ensure_ascii=False), encoding="utf-8")


def withdraw_stale(output: Path, names: Iterable[str]) -> list[str]:
    """Delete each of these stages' files if one of its inputs has changed or is gone, and name those."""
    withdrawn = []
    manifests = {artifact.name: artifact.manifest() for artifact in find_artifacts(output)}
    for name in names:
        if (manifest := manifests.get(name)) and any(_changed_inputs(manifest, manifests)):
            Artifact.stage(output, name).remove()
            del manifests[name]
            withdrawn.append(name)
    return withdrawn


def _changed_inputs(manifest: Manifest, manifests: dict[str, Manifest | None]) -> Iterator[str]:
    for name, recorded in manifest.recipe.inputs.items():
        if not (upstream := manifests.get(name)) or upstream.content_hash != recorded:
            yield name


def find_faults(output: Path, outdated: dict[str, list[str]]) -> dict[str, list[str]]:
    """What is wrong with each artifact, by name. `outdated` says how a recipe differs from today's.

    Whatever was made from a faulty artifact is stale too.
    """
    artifacts = {artifact.name: artifact for artifact in find_artifacts(output)}
    manifests = {name: artifact.manifest() for name, artifact in artifacts.items()}

    @cache
    def faults(name: str) -> list[str]:
        if (manifest := manifests[name]) is None:
            return ["its manifest is damaged"]
        altered = [f"{file} is altered or missing" for file in artifacts[name].altered_files(manifest)]
        stale = [f"{upstream} has changed or is gone" for upstream in _changed_inputs(manifest, manifests)]
        if not stale and (faulty := next(filter(faults, manifest.recipe.inputs), None)):
            stale = [f"it was made from {faulty}, which is altered or stale"]
        return altered + [STALE + reason for reason in dict.fromkeys([*stale, *outdated.get(name, [])])]

    return {name: faults(name) for name in artifacts} | _lineage_faults(output, manifests)


def _lineage_faults(output: Path, manifests: dict[str, Manifest | None]) -> dict[str, list[str]]:
    try:
        recorded = json.loads((output / LINEAGE).read_bytes())["outputs"]
        # A whole model folder is the user's to delete. If a result rests on it, that result is stale.
        deleted = {
            file for file in recorded if file.startswith("models/") and not (output / file).parent.exists()
        }
        agrees = {file: recorded[file] for file in recorded.keys() - deleted} == _lineage(output)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        agrees = not manifests
    return {LINEAGE: [] if agrees else ["it does not agree with the outputs' manifests"]}
