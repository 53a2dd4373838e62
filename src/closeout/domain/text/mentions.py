"""Finds the files and identifiers that a piece of prose names."""

import re
from collections.abc import Iterable, Iterator, Sequence

from closeout.domain.text.lazy_pattern import lazy_pattern

# A dotted word with no slash is a file only with one of these endings: `os.path` is not one.
_ENDINGS = (
    "bat c cc cfg cjs conf cpp cs csproj css csv dart ex exs go gradle h hpp html ini ipynb java "
    "js json jsx kt lock lua md mdx mjs mod php pl png properties proto ps1 py pyi rb rs rst "
    "scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml"
)
_FILE = lazy_pattern(
    rf"[\w.@+/-]*/[\w.@+-]*\.[A-Za-z]\w*|[\w.@+/-]+/|[\w.@+-]+\.(?:{_ENDINGS.replace(' ', '|')})"
    r"|(?:[\w.@+/-]*/)?(?:Dockerfile|Makefile|LICENSE|\.(?:git|docker)ignore)"
)
_PRODUCT = lazy_pattern(r"(?i:node|next|nuxt|vue|react|three|express|chart|d3)\.js")
_LONGEST_PATH = 300

_IDENTIFIER = lazy_pattern(
    r"`([A-Za-z_][\w.]*)(?:\(\))?`|\b([A-Za-z_]\w*)\(\)|\b(\w*[A-Za-z0-9]_\w+|[A-Za-z]*[a-z][A-Z]\w*)\b"
)


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<![a-z])[a-z]+://\S+", " ", text).replace("\\", "/")
    return [word.rstrip(".") for word in re.findall(r"[\w.@+/-]+", text)]


def _is_path(word: str) -> bool:
    return (
        len(word) <= _LONGEST_PATH
        and _FILE.fullmatch(word) is not None
        and not _PRODUCT.fullmatch(word)
    )


def paths_in(text: str) -> list[str]:
    return list(dict.fromkeys(w.removeprefix("./") for w in _words(text) if _is_path(w)))


def identifiers_in(text: str) -> list[str]:
    prose = re.sub(r"[\w.@+/-]+", lambda word: "" if paths_in(word[0]) else word[0], text)
    return list(dict.fromkeys("".join(groups) for groups in _IDENTIFIER.findall(prose)))


class PathSet:
    """Changed paths, indexed so that looking one name up does not read them all."""

    def __init__(self, changed: Iterable[str]) -> None:
        self._paths = {f"/{path.casefold()}" for path in changed}
        self._tails = {tail for path in self._paths for tail in _tails(path)}
        self._folders: set[str] = set()
        for tail in self._tails:
            while (tail := tail[: tail.rfind("/", 0, -1) + 1]) and tail not in self._folders:
                self._folders.add(tail)

    def touches(self, named: str) -> bool:
        """Whether a changed path is the named file, ends with it, or lies in the named folder."""
        name = f"/{named.casefold().lstrip('/')}"
        if name.endswith("/"):
            return name in self._folders
        absolute = named.startswith("/") and not self._paths.isdisjoint(_tails(name))
        return absolute or name in self._tails


def _tails(path: str) -> Iterator[str]:
    """Those that are short enough for prose to name."""
    starts = range(max(len(path) - _LONGEST_PATH - 1, 0), len(path))
    return (path[start:] for start in starts if path[start] == "/")


def intent(task: str, changed: Sequence[str], patch: str) -> dict[str, dict[str, list[str]]]:
    """Which of the paths and identifiers that a task names the change touches or misses."""

    def split(hits: dict[str, bool]) -> dict[str, list[str]]:
        return {
            "touched": [name for name, hit in hits.items() if hit],
            "missed": [name for name, hit in hits.items() if not hit],
        }

    diff = PathSet(changed)
    words = set(re.findall(r"\w+", "\n".join([patch, *changed])))
    return {
        "paths": split({path: diff.touches(path) for path in paths_in(task)}),
        "identifiers": split({n: n.rpartition(".")[2] in words for n in identifiers_in(task)}),
    }
