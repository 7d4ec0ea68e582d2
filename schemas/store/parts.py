"""The artifacts of an output folder that belong together, and carrying them into another folder."""

from collections.abc import Callable, Iterable
from pathlib import Path

from .artifact import Artifact
from .lineage import find_artifacts
from .manifest import Manifest

Parts = dict[Artifact, Manifest]

RECORDS = "visit_records"
BESIDE_GRAPH = TERMS, HISTORY = "terms", "history"
"""The stages that enter service with the graph. Formats 1 and 2 have neither."""
GRAPH = ("entities", "relations", "quadruples")
_SPLITS, _MODELS = "splits/", "models/"


def intact(artifacts: Iterable[Artifact]) -> Parts:
    return {
        artifact: manifest
        for artifact in artifacts
        if (manifest := artifact.manifest()) and not artifact.altered_files(manifest)
    }


def whole_graph(output: Path) -> Parts:
    """The graph, its terms and its history; nothing if one is damaged, or a build has replaced only some."""
    beside = (Artifact.stage(output, name) for name in BESIDE_GRAPH)
    stages = [Artifact.stage(output, name) for name in GRAPH]
    stages += [stage for stage in beside if stage.manifest_path.exists()]
    parts = intact(stages)
    builds = {manifest.recipe.inputs.get(RECORDS) for manifest in parts.values()}
    return parts if len(parts) == len(stages) and len(builds) == 1 else {}


def trained_parts(output: Path) -> Parts:
    """The intact models with their splits, the graph if those were cut from it, and their scores."""
    artifacts = find_artifacts(output)
    splits = intact(one for one in artifacts if one.name.startswith(_SPLITS))
    if not (runs := _made_from(splits, filter(is_run, artifacts))):
        return {}
    graph = {stage: manifest for stage, manifest in whole_graph(output).items() if stage.name != HISTORY}
    if not all(rests_on(graph, split, GRAPH) for split in splits.values()):
        graph = {}
    return graph | splits | runs | _made_from(splits | runs, [Artifact.stage(output, "evaluation")])


def run_names(parts: Parts) -> set[str]:
    return {artifact.name for artifact in parts if is_run(artifact)}


def is_run(artifact: Artifact) -> bool:
    return artifact.name.startswith(_MODELS)


def rests_on(parts: Parts, manifest: Manifest, inputs: Iterable[str]) -> bool:
    """Whether these of a manifest's inputs are among `parts`, as they then were."""
    versions = {artifact.name: part.content_hash for artifact, part in parts.items()}
    return all(name in versions and versions[name] == manifest.recipe.inputs.get(name) for name in inputs)


def _made_from(parts: Parts, artifacts: Iterable[Artifact]) -> Parts:
    return intact(
        artifact
        for artifact in artifacts
        if (manifest := artifact.manifest()) and rests_on(parts, manifest, manifest.recipe.inputs)
    )


def carry(parts: Parts, output: Path, folder: Path, transfer: Callable[[Path, Path], None]) -> None:
    """Put these parts of `output`, with their manifests, in the same places within `folder`."""
    for artifact, manifest in parts.items():
        for path in (*(artifact.folder / file for file in manifest.files), artifact.manifest_path):
            transfer(path, folder / path.relative_to(output))
