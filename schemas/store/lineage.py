"""What each output was made from, gathered from the manifests, and whether that still holds."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .artifact import MANIFEST, Artifact
from .files import atomic_write
from .hashes import hash_code, hash_file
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
        }
        for artifact in find_artifacts(output)
        if (manifest := artifact.manifest())
        for file, file_hash in manifest.files.items()
    }


def write_lineage(output: Path) -> None:
    lineage = {"format_version": FORMAT_VERSION, "outputs": _lineage(output)}
    with atomic_write(output / LINEAGE) as draft:
        draft.write_text(json.dumps(lineage, indent=2, ensure_ascii=False), encoding="utf-8")


def find_faults(output: Path, outdated: dict[str, str]) -> dict[str, list[str]]:
    """What is wrong with each artifact, by name. `outdated` adds reasons that only the caller can know.

    Whatever was made from a faulty artifact is stale too.
    """
    artifacts = {artifact.name: artifact for artifact in find_artifacts(output)}
    manifests = {name: artifact.manifest() for name, artifact in artifacts.items()}

    def stale_inputs(manifest: Manifest) -> Iterator[str]:
        for name, recorded in manifest.recipe.inputs.items():
            upstream = manifests.get(name)
            if upstream is None or upstream.content_hash != recorded:
                yield f"{STALE}{name} has changed or is gone"
            elif faults(name):
                yield f"{STALE}it was made from {name}"

    @cache
    def faults(name: str) -> list[str]:
        if (manifest := manifests[name]) is None:
            return ["its manifest is damaged"]
        found = [*_own_faults(artifacts[name], manifest), *stale_inputs(manifest)]
        return [*found, outdated[name]] if name in outdated else found

    return {name: faults(name) for name in artifacts} | _lineage_faults(output, manifests)


def _own_faults(artifact: Artifact, manifest: Manifest) -> Iterator[str]:
    yield from (f"{file} is altered or missing" for file in artifact.altered_files(manifest))
    for source, recorded in manifest.recipe.sources.items():
        if not Path(source).is_file() or hash_file(Path(source)) != recorded:
            yield f"{STALE}{Path(source).name} has changed or is gone"
    if hash_code(manifest.recipe.modules) != manifest.recipe.code_version:
        yield f"{STALE}the code that made it has changed"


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
