"""Files, folders and standard input as a source."""

import logging
import os
import time
from collections.abc import Sequence
from pathlib import Path

from ...model.errors import TagtideError
from ...model.records import Move, Record
from ..formats.options import ReadOptions
from ..formats.parser import Parser
from ..formats.sniff import file_parser
from ..formats.values import storable
from .file_reader import FileReader
from .folders import list_folder
from .open_file import unreadable
from .pipe_reader import STANDARD_INPUT, PipeReader
from .source import Reading, StoredPosition

log = logging.getLogger("tagtide")

_POLL_SECONDS = 0.05
_RESCAN_SECONDS = 1.0
_MAX_IDLE_FILES = 64


class FileSource:
    """Reads its paths in order. With `follow` it waits for files to grow and for new files in a folder.

    One faulty file does not keep the others from being read: the fault is raised at the end.
    """

    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        stored: StoredPosition,
        options: ReadOptions | None = None,
        follow: bool = False,
    ) -> None:
        self._options = options = options or ReadOptions()
        for check in (Parser, file_parser):
            check(options)
        self._stored, self._follow = stored, follow
        given = [Path(path) for path in paths]
        self.name = storable(", ".join(map(str, given[:3]))) + (", ..." if len(given) > 3 else "")
        self._folders = [path for path in given if _is_folder(path)]
        self._paths: list[Path] = []
        self._sizes: list[int] = []
        self._known: set[Path] = set()
        for path in given:
            self._add(self._files_of(path) if path in self._folders else [path])
        self._total = sum(self._sizes)
        self._readers: dict[int, FileReader | PipeReader] = {}
        self._first = self._bytes_before = 0
        self._faults: list[str] = []
        self._scanned_at = time.monotonic()

    def read(self, limit: int, wait: float) -> Reading | None:
        deadline = time.monotonic() + wait
        while True:
            if self._faults and self._follow:
                raise self._failure()
            if self._follow:
                self._rescan()
            records, moves = self._gather(max(limit, 1))
            if records or moves:
                return Reading(records, moves, self._progress())
            if self._first == len(self._paths) and not (self._follow and self._folders):
                if self._faults:
                    raise self._failure()
                self._note_already_read()
                return None
            if not self._faults and time.monotonic() >= deadline:
                return Reading([], [])
            time.sleep(max(min(_POLL_SECONDS, deadline - time.monotonic()), 0))

    def acknowledge(self, moves: Sequence[Move]) -> None:
        for move in moves:
            if move.partition == PipeReader.partition:
                for pipe in self._pipes().values():
                    pipe.acknowledge(move.after)

    def rewind(self) -> None:
        pipes = self._pipes()
        for reader in self._readers.values():
            reader.rewind() if isinstance(reader, PipeReader) else reader.close()
        self._readers = dict(pipes)
        self._first = self._bytes_before = 0
        self._faults = []

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()

    def _gather(self, limit: int) -> tuple[list[Record], list[Move]]:
        records: list[Record] = []
        moves: list[Move] = []
        for index in range(self._first, len(self._paths)):
            reader = self._reader(index)
            records += reader.take(limit - len(records))
            if move := reader.move():
                moves.append(move)
            if len(records) == limit:
                break
            self._note_fault(reader, self._paths[index])
            has_ended = reader.has_ended if isinstance(reader, PipeReader) else not self._follow
            if has_ended and index == self._first:
                self._first += 1
                self._bytes_before += self._sizes[index]
            # Pipes share a partition, so a reading holds the move of only one.
            if isinstance(reader, PipeReader) and (move or not (has_ended or self._follow)):
                break
        return records, moves

    def _reader(self, index: int) -> FileReader | PipeReader:
        if index not in self._readers:
            path = self._paths[index]
            kind = PipeReader if _is_pipe(path) else FileReader
            self._readers[index] = kind(path, self._stored, self._options, self._follow)
        reader = self._readers[index]
        if isinstance(reader, FileReader):
            reader.may_stay_open = len(self._paths) - index <= _MAX_IDLE_FILES
        return reader

    def _pipes(self) -> dict[int, PipeReader]:
        return {index: reader for index, reader in self._readers.items() if isinstance(reader, PipeReader)}

    def _note_fault(self, reader: FileReader | PipeReader, path: Path) -> None:
        """A stray file in a followed folder is no reason to stop a daemon."""
        if reader.fault and self._follow and any(folder in path.parents for folder in self._folders):
            log.error("%s", reader.fault)
            reader.fault = None
        elif reader.fault and reader.fault not in self._faults:
            self._faults.append(reader.fault)

    def _note_already_read(self) -> None:
        old = [i for i, reader in self._readers.items() if isinstance(reader, FileReader) and reader.was_read]
        if old:
            subject = f"{self._paths[old[0]]} was" if len(old) == 1 else f"{len(old):,} files were"
            log.info("%s already read into this store, and nothing has been added since", subject)

    def _failure(self) -> TagtideError:
        for fault in self._faults[1:]:
            log.error("%s", fault)
        others = f" ({len(self._faults)} files failed)" if len(self._faults) > 1 else ""
        return TagtideError(self._faults[0] + others)

    def _progress(self) -> float | None:
        if self._follow or not self._total:
            return None
        current = self._readers.get(self._first)
        return min((self._bytes_before + (current.bytes_read() if current else 0)) / self._total, 1.0)

    def _files_of(self, folder: Path) -> list[Path]:
        files, others = _checked_listing(folder, self._follow)
        if others:
            shown = ", ".join(path.name for path in others[:3]) + (", ..." if len(others) > 3 else "")
            log.warning(
                "%s: passed over %d other files (%s); name one to read it", folder, len(others), shown
            )
        return files

    def _add(self, paths: list[Path]) -> None:
        for path in paths:
            if path not in self._known and path.resolve() not in self._known:
                self._sizes.append(_checked_size(path))
                self._paths.append(path)
            self._known |= {path, path.resolve()} if path not in self._known else set()

    def _rescan(self) -> None:
        if time.monotonic() - self._scanned_at < _RESCAN_SECONDS:
            return
        for folder in self._folders:
            for path in list_folder(folder)[0]:
                try:
                    self._add([path])
                except TagtideError as error:
                    log.debug("%s", error)
        self._scanned_at = time.monotonic()


def check_paths(paths: Sequence[str], follow: bool) -> None:
    """Raises what a FileSource would for a path that is absent, unreadable or an empty folder."""
    for path in map(Path, paths):
        if _is_folder(path):
            _checked_listing(path, follow)
        else:
            _checked_size(path)


def _is_folder(path: Path) -> bool:
    return str(path) != STANDARD_INPUT and path.is_dir()


def _is_pipe(path: Path) -> bool:
    return str(path) == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


def _checked_listing(folder: Path, follow: bool) -> tuple[list[Path], list[Path]]:
    files, others = list_folder(folder)
    if not files and not follow:
        raise TagtideError(f"{folder} holds no file of posts: no JSON, CSV, TSV, Parquet or text file")
    return files, others


def _checked_size(path: Path) -> int:
    if _is_pipe(path):
        return 0
    try:
        with path.open("rb") as file:
            return os.fstat(file.fileno()).st_size
    except OSError as error:
        raise unreadable(str(path), error) from None
