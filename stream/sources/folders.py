"""Which files of a folder hold posts."""

import re
from pathlib import Path

from ..formats.sniff import EXTENSIONS, extension

_NOTES = re.compile(r"readme|licen[cs]e|copying|changelog", re.IGNORECASE)
# An account archive keeps its direct messages and likes in files of the same kind as its tweets.
_ARCHIVED_TWEETS = re.compile(r"(?:deleted-|community-)?tweets?(?:-part\d+)?\.js|\d{4}_\d\d\.js")


def list_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to read, at any depth and in the order of their names, and the files passed over."""
    files = [path for path in folder.rglob("*") if not _is_hidden(path, folder) and path.is_file()]
    files.sort(key=_in_natural_order)
    return [path for path in files if _holds_posts(path)], [path for path in files if not _holds_posts(path)]


def would_list(folder: Path, path: Path) -> bool:
    """Whether `list_folder` gives this file to read, once it is there."""
    return folder in path.parents and not _is_hidden(path, folder) and _holds_posts(path)


def _is_hidden(path: Path, folder: Path) -> bool:
    return any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)


def _holds_posts(path: Path) -> bool:
    suffix = extension(path.name)
    if suffix == ".js":
        return bool(_ARCHIVED_TWEETS.search(path.name))
    return (suffix in EXTENSIONS or not suffix) and not (suffix in ("", ".txt") and _NOTES.search(path.name))


def _in_natural_order(path: Path) -> str:
    """Part 2 comes before part 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))
