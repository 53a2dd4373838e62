"""What a file's path says about it: its language, and whether it is code, a test or a sample."""

import re

from closeout.domain.text.lazy_pattern import lazy_pattern

_LANGUAGES = {
    "python": "py",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "csharp": "cs",
}
_LANGUAGE_OF = {suffix: name for name, all_ in _LANGUAGES.items() for suffix in all_.split()}
_OTHER_CODE = lazy_pattern(
    r"c|h|cc|cpp|cxx|hh|hpp|m|mm|kts?|scala|groovy|gradle|swift|rb|php|pl|pm|lua|dart|exs?|erl|hs"
    r"|ml|fsx?|vb|clj|r|jl|zig|nim|sol|sh|bash|zsh|ps1|psm1|bat|sql|vue|svelte|astro|razor|cshtml"
    r"|pyi|pyx|cu"
)
_SETTINGS = lazy_pattern(
    r"json[c5]?|ya?ml|toml|ini|cfg|conf|xml|html?|s?css|less|tf|hcl|bicep|proto|graphql|cmake|mk"
    r"|props|targets|\w\wproj|sln|properties|mod|env|gitignore|dockerfile|makefile|gemfile"
)
_PROSE = lazy_pattern(r"mdx?|markdown|rst|txt|adoc")
_BINARY = lazy_pattern(
    r"png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|psd|pdf|docx?|xlsx?|pptx?|mp[34]|mov|webm|wav|ogg"
    r"|flac|woff2?|[ot]tf|eot|zip|gz|tgz|bz2|xz|zst|7z|tar|jar|whl|nupkg|exe|dll|so|dylib|a|o|class"
    r"|pyc|wasm|bin|db|sqlite3?|parquet|onnx|pt|npy|npz|pkl|safetensors"
)
_FOR_TESTS = lazy_pattern(
    r"(?i:(?:^|[/._-])(?:tests?|testing|e2e|mocks?|fakes?|conftest|test_?(?:utils?|helpers?|kit))"
    r"[/._-])|[._]spec\.|\.cy\.|^(?:[^/]+/){0,2}spec/|[a-z0-9](?:Tests?|Specs)[/.]|[a-z]IT\.java$"
)
_FIXTURE = lazy_pattern(
    r"(?i)(?:^|/)_*(?:(?:test[_-]?)?fixtures?|test[_-]?data|snapshots?|golden|corpus)_*/"
    r"|/tests?/resources/|\.(?:snap|patch|diff|golden|rej)$"
)
_SAMPLE = lazy_pattern(
    r"(?i)(?:^|[/._-])(?:examples?|samples?|templates?|docs?|docs_src|snippets?|exercises?"
    r"|tutorials?|stubs|bench(?:es|marks?)?|stories)[/.]"
)
_PARKED = lazy_pattern(
    r"(?i)(?:^|/)(?:\.(?!github/)\w+|_*(?:disabled|skip(?:ped)?|archived?|quarantined?|broken)(?:[_-]tests?)?)/"
    r"|\.(?:disabled|skip(?:ped)?|bak|old|off|ignored?|broken)\.\w+$"
)
_GENERATED = lazy_pattern(
    r"(?:^|/)(?:node_modules|vendor|third_party|dist|_*generated_*|site-packages|\.yarn)/"
    r"|(?:[.-]min\.(?:js|css)|_pb2(?:_grpc)?\.py|\.pb(?:\.gw)?\.go|\.(?:g|[Dd]esigner)\.cs"
    r"|[._]gen(?:erated)?\.\w+)$"
)


def suffix_of(path: str) -> str:
    """In lower case. A name with no dot, such as `Makefile`, is its own suffix."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]


def language_of(path: str) -> str | None:
    """The grammar that parses it, if there is one."""
    return _LANGUAGE_OF.get(suffix_of(path))


def is_code(path: str) -> bool:
    return bool(language_of(path) or _OTHER_CODE.fullmatch(suffix_of(path)))


def is_settings(path: str) -> bool:
    return bool(_SETTINGS.fullmatch(suffix_of(path)))


def is_prose(path: str) -> bool:
    return bool(_PROSE.fullmatch(suffix_of(path)))


def is_binary(path: str) -> bool:
    return bool(_BINARY.fullmatch(suffix_of(path)))


def is_for_tests(path: str) -> bool:
    """Whether it holds tests, or what only tests use."""
    return bool(_FOR_TESTS.search(path)) or is_fixture(path)


def is_fixture(path: str) -> bool:
    """Whether it is input for tests, which may be broken on purpose."""
    return bool(_FIXTURE.search(path))


def is_sample(path: str) -> bool:
    """Whether it shows how to write something, and so may leave gaps."""
    return bool(_SAMPLE.search(re.sub(r"\b(?:com|org)/example/", "", path)))


def is_parked(path: str) -> bool:
    """Whether its name or folder sets it aside, as in `cart.test.skip.ts`."""
    return bool(_PARKED.search(path))


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path))
