"""The table of what tools leave in a checkout, with the source of each entry.

aws-actions/configure-aws-credentials, Azure/login and openai/codex-action have no entry. They write
under the home folder or the temporary one, or to a path that the workflow chooses.
"""

from enum import Enum

from msgspec import Struct


class Kind(Enum):
    """How a leftover is treated."""

    GENERATED = "generated"
    """A dependency folder, a virtual environment or a cache."""
    DOUBTFUL = "doubtful"
    """Usually generated or private, as a build's output is, but sometimes written on purpose."""
    TOOL_FILE = "tool-file"
    """Written by an agent's action or sandbox."""
    CREDENTIALS = "credentials"
    """Written by a sign-in step."""


class Entry(Struct, frozen=True):
    """One row of the table. Each of its lists is text with a space between the items."""

    patterns: str
    """As in .gitignore: a leading `/` means the root, and a trailing one means a folder."""
    reason: str
    source: str
    """The repository and the file that name what the patterns match."""
    kind: Kind = Kind.GENERATED
    telltales: str = ""
    """If given, one of these files must exist. They are relative to the folder that matched."""
    unless: str = ""
    """None of these files may exist. They are relative to the folder that matched."""
    only_empty: bool = False
    not_under: str = ""
    """Names of folders beneath which a match is something that a test needs."""


_FIXTURES = "fixtures fixture __fixtures__ test-fixtures testdata test-data test_data"
_TESTS = f"{_FIXTURES} test tests __tests__ spec specs"
_PYTHON_PROJECT = "../pyproject.toml ../setup.py"
_GEMINI = "google-github-actions/run-gemini-cli: action.yml"


def _ignore_file(*names: str) -> str:
    return "github/gitignore: " + ", ".join(f"{name}.gitignore" for name in names)


_SIGN_IN = (
    Entry(
        "gha-creds-*.json",
        "Google's sign-in action writes its credentials here.",
        "google-github-actions/auth: src/utils.ts",
        Kind.CREDENTIALS,
    ),
    Entry(
        "gha-kubeconfig-*",
        "Google's GKE action writes a cluster's credentials here.",
        "google-github-actions/get-gke-credentials: src/main.ts",
        Kind.CREDENTIALS,
    ),
)

_AGENTS = (
    Entry(
        "/.claude-pr/",
        "claude-code-action copies the pull request's configuration here.",
        "anthropics/claude-code-action: src/github/operations/restore-config.ts",
        Kind.TOOL_FILE,
    ),
    Entry(
        ".claude/worktrees/",
        "Claude Code keeps its worktrees here.",
        "anthropics/claude-code: CHANGELOG.md",
        Kind.TOOL_FILE,
    ),
    Entry(
        ".gitconfig .gitmodules .bashrc .bash_profile .zshrc .zprofile .profile .ripgreprc "
        ".mcp.json .vscode .idea .claude/commands .claude/agents",
        "Claude Code's sandbox leaves this empty file.",
        "anthropic-experimental/sandbox-runtime: src/sandbox/sandbox-utils.ts",
        Kind.TOOL_FILE,
        only_empty=True,
        not_under=_TESTS,
    ),
    Entry(
        "/HEAD /hooks /objects /refs /config /.env /.env.local /.env.development /.env.test "
        "/.env.production /.env.*.local /.npmrc /.yarnrc /.yarnrc.yml /bunfig.toml /package.json "
        "/package-lock.json /pnpm-lock.yaml /yarn.lock",
        "Claude Code's sandbox leaves this empty file.",
        "anthropics/claude-code: issues 31078 and 51405",
        Kind.TOOL_FILE,
        only_empty=True,
    ),
    Entry(
        "/.gemini/settings.json /.gemini/telemetry.log /.gemini/collector-gcp.yaml "
        "/gemini-artifacts/",
        "run-gemini-cli writes this as it runs.",
        _GEMINI,
        Kind.TOOL_FILE,
    ),
    Entry(
        " ".join(
            f"/.gemini/commands/gemini-{name}.toml"
            for name in (
                *("invoke", "issue-fixer", "plan-execute"),
                *("review", "scheduled-triage", "triage"),
            )
        ),
        "run-gemini-cli copies its own commands here.",
        f"{_GEMINI}, .github/commands",
        Kind.TOOL_FILE,
    ),
    Entry(
        ".claude/settings.local.json gemini-debug.log .gemini-clipboard/ .aider.input.history "
        ".aider.chat.history.md .aider.llm.history .aider.tags.cache.v*/",
        "An agent keeps its own local state here.",
        _ignore_file("Global/Agents"),
        Kind.TOOL_FILE,
        not_under=_FIXTURES,
    ),
)

_DEPENDENCIES = (
    Entry(
        "node_modules/ node_modules bower_components/ jspm_packages/ .pnpm-store/ .npm/ "
        ".yarn/cache/ .yarn/unplugged/ .yarn/install-state.gz .pnp.cjs .pnp.loader.mjs",
        "It holds installed JavaScript packages.",
        _ignore_file("Node"),
        not_under=_TESTS,
    ),
    Entry(
        "node_modules/",
        "It holds installed JavaScript packages.",
        _ignore_file("Node"),
        telltales=".package-lock.json .modules.yaml .yarn-integrity .yarn-state.yml",
    ),
    Entry(
        ".venv/ .tox/ .nox/ .eggs/ __pypackages__/ .pixi/envs/",
        "It holds installed Python packages.",
        _ignore_file("Python"),
        not_under=_FIXTURES,
    ),
    Entry(
        "*/",
        "It is a Python virtual environment.",
        "python/cpython: Lib/venv/__init__.py; conda/conda: conda/gateways/disk/test.py",
        telltales="pyvenv.cfg conda-meta/history",
        unless="pyproject.toml setup.py requirements.txt",
        not_under=_FIXTURES,
    ),
    Entry(
        "vendor/",
        "It holds the packages that Composer installed.",
        _ignore_file("Composer"),
        Kind.DOUBTFUL,
        telltales="autoload.php composer/installed.json",
        not_under=_FIXTURES,
    ),
    Entry(
        "vendor/",
        "It holds copies of Go modules.",
        "golang/go: src/cmd/go/internal/modcmd/vendor.go",
        Kind.DOUBTFUL,
        telltales="modules.txt",
        not_under=_FIXTURES,
    ),
    Entry(
        "vendor/bundle/",
        "It holds the gems that Bundler installed.",
        _ignore_file("Ruby"),
        not_under=_FIXTURES,
    ),
    Entry(
        ".bundle/",
        "It holds Bundler's settings for this machine.",
        _ignore_file("Ruby"),
        telltales="../Gemfile",
        not_under=_FIXTURES,
    ),
    Entry(
        "deps/ _build/",
        "Mix keeps its packages and its output here.",
        _ignore_file("Elixir"),
        Kind.DOUBTFUL,
        telltales="../mix.exs",
        not_under=_FIXTURES,
    ),
    Entry(
        ".terraform/ .terragrunt-cache/",
        "It holds the providers and modules that Terraform fetched.",
        _ignore_file("Terraform", "community/Terragrunt"),
        not_under=_FIXTURES,
    ),
)

_CACHES = (
    Entry(
        "__pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .pytype/ .pyre/ "
        ".ipynb_checkpoints/ .pdm-build/",
        "Python or one of its tools keeps a cache here.",
        _ignore_file("Python"),
    ),
    Entry(
        "*.pyc *.egg-info/ .pdm-python .dmypy.json",
        "Python or one of its tools generates this.",
        _ignore_file("Python"),
        not_under=_FIXTURES,
    ),
    Entry(
        ".cache/ .parcel-cache/ .next/ .nuxt/ .svelte-kit/ .vite/ .docusaurus/ .angular/ "
        ".vitepress/cache/ .serverless/ .vscode-test/ .eslintcache .stylelintcache *.tsbuildinfo",
        "A tool keeps its cache here.",
        _ignore_file("Node", "Angular"),
        not_under=_FIXTURES,
    ),
    Entry(
        ".gradle/ .kotlin/ .bsp/ .dart_tool/ .stack-work/ .zig-cache/ .elixir_ls/ .aws-sam/ "
        "cdk.out/",
        "A build tool keeps its cache here.",
        _ignore_file(
            *("Gradle", "Kotlin", "Global/SBT", "Dart", "Haskell", "Zig", "Elixir"),
            *("community/AWS/SAM", "community/AWS/CDK"),
        ),
        not_under=_FIXTURES,
    ),
    Entry(
        ".phpunit.result.cache .php_cs.cache .vs/ .expo/",
        "A tool keeps its cache here.",
        _ignore_file(
            *("Laravel", "community/PHP/Magento2", "VisualStudio", "community/JavaScript/Expo")
        ),
        not_under=_FIXTURES,
    ),
    Entry(
        ".DS_Store Thumbs.db",
        "The operating system's file browser writes this.",
        _ignore_file("Global/macOS", "Global/Windows"),
        not_under=_FIXTURES,
    ),
    Entry(
        ".coverage .coverage.*.* htmlcov/ .nyc_output/",
        "It is a test run's record of coverage.",
        _ignore_file("Python", "Node"),
        not_under=_FIXTURES,
    ),
    Entry(
        "/coverage.xml /coverage.out /profile.cov",
        "It is a test run's record of coverage.",
        _ignore_file("Python", "Go"),
    ),
    Entry(
        "junit.xml",
        "It is a test run's report.",
        "jest-community/jest-junit: constants/index.js",
        not_under=_TESTS,
    ),
    Entry(
        "coverage/",
        "It is a test run's record of coverage.",
        _ignore_file("Node", "Ruby"),
        telltales="lcov.info coverage-final.json clover.xml .resultset.json",
        not_under=_FIXTURES,
    ),
)

_BUILDS = (
    Entry(
        "target/",
        "It is a build's output.",
        _ignore_file("Maven", "Rust", "Global/SBT"),
        Kind.DOUBTFUL,
        telltales="../pom.xml ../Cargo.toml ../build.sbt ../build.properties .rustc_info.json",
        not_under=_FIXTURES,
    ),
    Entry(
        "build/",
        "It is a build's output.",
        _ignore_file("Gradle", "Dart"),
        Kind.DOUBTFUL,
        telltales="../build.gradle ../build.gradle.kts ../settings.gradle ../settings.gradle.kts "
        "../pubspec.yaml",
        not_under=_FIXTURES,
    ),
    Entry(
        "obj/ TestResults/",
        "It is a .NET build's output.",
        _ignore_file("Dotnet"),
        telltales="../obj/project.assets.json",
    ),
    Entry(
        "bin/Debug/ bin/Release/ bin/x64/ bin/x86/",
        "It is a .NET build's output.",
        _ignore_file("Dotnet"),
        telltales="../../obj/project.assets.json",
    ),
    Entry(
        "dist/",
        "It is a build's output.",
        _ignore_file("Node", "Python"),
        Kind.DOUBTFUL,
        telltales=f"../package.json {_PYTHON_PROJECT}",
        # A GitHub Action runs from the bundle that is committed.
        unless="../action.yml ../action.yaml",
        not_under=_FIXTURES,
    ),
    Entry(
        "build/lib/ build/lib.*/ build/bdist.*/ build/temp.*/",
        "It is a build's output.",
        _ignore_file("Python"),
        telltales="../../pyproject.toml ../../setup.py",
        not_under=_FIXTURES,
    ),
    Entry(
        ".build/",
        "It is a build's output.",
        _ignore_file("Swift"),
        telltales="../Package.swift",
        not_under=_FIXTURES,
    ),
    Entry(
        "*/",
        "It is a CMake build's output.",
        _ignore_file("CMake"),
        telltales="CMakeCache.txt",
        unless="CMakeLists.txt",
        not_under=_FIXTURES,
    ),
    Entry(
        "*/",
        "Its CACHEDIR.TAG file marks it as a cache.",
        "pytest-dev/pytest: src/_pytest/cacheprovider.py",
        telltales="CACHEDIR.TAG",
        unless="pyproject.toml setup.py requirements.txt",
        not_under=_FIXTURES,
    ),
)

_LOCAL_SETTINGS = Entry(
    ".env .env.local .env.*.local",
    "It holds one machine's settings, which often include passwords.",
    _ignore_file("Node"),
    Kind.DOUBTFUL,
    not_under=_TESTS,
)

TABLE = (*_SIGN_IN, *_AGENTS, _LOCAL_SETTINGS, *_DEPENDENCIES, *_CACHES, *_BUILDS)
"""The first entry that holds gives the reason."""

RESTORED_CONFIG = frozenset(
    {".claude", ".mcp.json", ".claude.json", ".gitmodules", ".ripgreprc", ".husky"}
    | {"CLAUDE.md", "CLAUDE.local.md"}
)
"""From anthropics/claude-code-action: src/github/operations/restore-config.ts."""
