"""A resumable job: a folder with a manifest, and a Parquet part for each finished shard."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any, BinaryIO, NamedTuple

from entitygrid.batch.chunks import work_through
from entitygrid.batch.parquet import read_footer, write_parquet
from entitygrid.batch.shards import Shard, plan_shards
from entitygrid.batch.workers import Workers
from entitygrid.errors import FileError, InputError, UnreachableError, UsageError
from entitygrid.models.base import Model
from entitygrid.pipeline import Pipeline
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.sources import STANDARD_INPUT, faults_named, file_system, is_url

FORMAT_VERSION = 1  # also stands for where `plan_shards` cuts, which numbers the parts
MANIFEST, FINISHED = "_job.json", "_SUCCESS"  # Parquet readers skip names that start like this
_FAULTS, _RETRY, _LOST = "entitygrid.faults", "entitygrid.retry", "entitygrid.lost"
_CHANGED_AT = ("mtime", "ETag", "LastModified", "updated", "last_modified", "Last-Modified")


class Part(NamedTuple):
    """What a shard came to. `filled` names the columns that may have a value in it."""

    documents: int
    faults: list[str]
    lost_a_file: bool
    filled: Sequence[str]


@dataclass(frozen=True)
class Job:
    """Scores a corpus into `folder`, which every worker must be able to reach."""

    folder: str
    pipeline: Pipeline
    models: Mapping[str, Model[Any]]
    columns: Sequence[str]
    reading: Reading
    added: str = field(default_factory=lambda: _here(), init=False)

    def run(
        self, sources: Sequence[str], workers: Workers, on_part: Callable[[Part], None]
    ) -> None:
        """Score every shard that has no part yet. `on_part` hears of old and new parts alike."""
        if STANDARD_INPUT in sources:
            raise UsageError("a job in a folder must be able to resume, so it needs files, not -")
        stamps = dict(map(_stamp, sources))
        self._claim_folder(stamps)
        scored_any, lost_a_file = False, False

        def note(part: Part) -> None:
            nonlocal scored_any, lost_a_file
            scored_any |= part.documents > 0
            lost_a_file |= part.lost_a_file
            on_part(part)

        def unfinished() -> Iterator[tuple[int, Shard]]:
            sizes = {source: size for source, (size, _) in stamps.items()}
            for number, shard in enumerate(plan_shards(sizes, self.reading)):
                if part := self._finished_part(number):
                    note(part)
                else:
                    yield number, shard

        for part in workers.map(self._score_shard, unfinished(), worth_a_pool=2):
            note(part)
        system, root = file_system(self.folder)
        for leftover in system.ls(root, detail=False):
            if leftover.endswith(".unfinished"):
                system.rm(leftover)
        if scored_any and not lost_a_file:  # the next step of a pipeline trusts this mark
            with self._writing(FINISHED):
                pass

    def _score_shard(self, numbered: tuple[int, Shard]) -> Part:
        number, shard = numbered

        def items() -> Iterator[Item]:
            try:
                yield from shard.read(self.reading)
            except InputError as error:
                yield error

        outcome = work_through(lambda b: self.pipeline.score(b, self.models, self.columns), items())
        for row in outcome.results:
            row["id"] = row["id"].removeprefix(self.added)
        faults = [str(fault).removeprefix(self.added) for fault in outcome.faults]
        retry = any(isinstance(fault, UnreachableError) for fault in outcome.faults)
        lost = any(isinstance(fault, FileError) for fault in outcome.faults)
        notes = {_FAULTS: json.dumps(faults), _RETRY: json.dumps(retry), _LOST: json.dumps(lost)}
        with self._writing(_part_name(number)) as out:
            write_parquet(outcome.results, self.columns, out, notes)
        filled = [c for c in self.columns if any(row[c] is not None for row in outcome.results)]
        return Part(len(outcome.results), faults, lost, filled)

    def _finished_part(self, number: int) -> Part | None:
        system, root = file_system(self.folder)
        with suppress(FileNotFoundError), system.open(f"{root}/{_part_name(number)}") as file:
            documents, notes = read_footer(file) or (0, {})
            if notes.get(_RETRY.encode()) == b"false":
                faults, lost = json.loads(notes[_FAULTS.encode()]), notes.get(_LOST.encode())
                return Part(documents, faults, lost == b"true", self.columns)
        return None

    @contextmanager
    def _writing(self, name: str) -> Iterator[BinaryIO]:
        """A file appears whole or not at all, so a shard may safely run twice."""
        system, root = file_system(self.folder)
        unfinished = f"{root}/.{name}.{uuid.uuid4().hex}.unfinished"
        try:
            with system.open(unfinished, "wb") as out:
                yield out
            system.mv(unfinished, f"{root}/{name}")
        finally:
            with suppress(OSError):
                system.rm(unfinished)

    def _claim_folder(self, stamps: Mapping[str, tuple[int, str]]) -> None:
        """Start a job in an empty folder, or check that the job in it is this one."""
        inputs = json.dumps(list(stamps.items())).encode()
        wanted = {
            "inputs": hashlib.sha256(inputs).hexdigest(),
            "models": {label: model.signature for label, model in self.models.items()},
            "columns": list(self.columns),
            "options": asdict(self.pipeline) | asdict(self.reading),
        }
        system, root = file_system(self.folder)
        if not system.exists(f"{root}/{MANIFEST}"):
            if system.exists(root) and any(
                not f.endswith(".unfinished") for f in system.find(root)
            ):
                raise UsageError(f"{self.folder} is not empty, and holds no job to resume")
            system.makedirs(root, exist_ok=True)
            with self._writing(MANIFEST) as out:
                manifest = {"format": FORMAT_VERSION, "made_with": self.pipeline.signature} | wanted
                out.write(json.dumps(manifest, indent=2).encode())
            return
        try:
            found = json.loads(system.cat_file(f"{root}/{MANIFEST}"))
            newer, changed = (
                found["format"] > FORMAT_VERSION,
                [k for k in wanted if found.get(k) != wanted[k]],
            )
        except (ValueError, KeyError, TypeError):
            raise UsageError(
                f"the job in {self.folder} is damaged: {MANIFEST} cannot be read"
            ) from None
        if newer:
            raise UsageError(f"the job in {self.folder} has a newer format; upgrade entitygrid")
        if changed:
            how = " (a file was added, removed, rewritten or named another way)"
            raise UsageError(
                f"the job in {self.folder} has other {changed[0]}{how * (changed[0] == 'inputs')}; "
                "run it as it was started, or choose another folder"
            )


def absolute(path: str) -> str:
    """A path that means the same to a worker that was started in another folder."""
    return path if is_url(path) or path == STANDARD_INPUT or os.path.isabs(path) else _here() + path


def _here() -> str:
    """The dot marks what was added to a path, so that ids can keep the path as it was typed."""
    return os.path.join(os.getcwd(), ".", "")


def _part_name(number: int) -> str:
    return f"part-{number:07d}.parquet"


def _stamp(source: str) -> tuple[str, tuple[int, str]]:
    """A file's size, and whatever its file system changes when it is rewritten."""
    system, path = file_system(source)
    with faults_named(source):
        facts = system.info(path)
    return source, (
        facts["size"] or 0,
        str(next((facts[k] for k in _CHANGED_AT if k in facts), "")),
    )
