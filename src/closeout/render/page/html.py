"""Fills the page's template. Jinja escapes every value that goes into it."""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from datetime import date
from functools import partial
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from closeout import __version__
from closeout.domain.report.tallies import tally
from closeout.domain.report.trend import run_groups
from closeout.domain.result.data.report import OUTCOMES, ReportData, RepositoryRow, Tally
from closeout.domain.text.markdown import CONTROL
from closeout.render import story
from closeout.render.page.notes import noted_changes, web_address
from closeout.render.page.weeks import chart_of
from closeout.rules.registry import RULES

_RATE = re.compile(r"([\d,]+ of [\d,]+ \([\d.]+%\)|[\d,]+ (?:changed nothing|\w+ reverted))")
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)")
_CODE = re.compile(r"`([^`]+)`")
_FATES = {
    "lost": "empty, reverted or not merged",
    "flagged": "merged with findings",
    "clean": "merged with no finding",
    "unread": "not read",
    "open": "open",
}
"""From the foot of a column up, so that what went wrong stands on the axis."""
_MOST_UNREAD = 200


def page(data: ReportData) -> str:
    """The whole page. Its policy lets the browser load nothing, and run only its own script."""
    jinja = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    jinja.filters |= {"number": "{:,}".format, "duration": story.duration, "web": web_address}
    jinja.filters["stressed"] = partial(_marked, _RATE, Markup("<b>{}</b>"))
    jinja.filters["dated"] = partial(_marked, _DATE, Markup("<time>{}</time>"))
    jinja.filters["coded"] = partial(_marked, _CODE, Markup("<code>{}</code>"))
    groups = story.groups(data)
    noted, script = noted_changes(data.changes), _asset("filters.js")
    unread = [(gap.subject, gap.reason) for gap in data.unread]
    unread += [(f"{c.name} {u.path}", u.reason) for c in data.changes for u in c.unread]
    return jinja.from_string(_asset("report.html")).render(
        data=data,
        story=story,
        version=__version__,
        groups=groups,
        outcomes={outcome: outcome.replace("-", " ") for outcome in OUTCOMES},
        is_timed=any(counts.median_hours_to_merge is not None for _, counts in groups),
        has_commits=any(row.source == "commits" for row in data.repositories),
        chart=chart_of(data.changes, date.fromisoformat(data.at[:10])),
        fates=_FATES,
        repositories=_by_repository(data) if len(data.repositories) > 1 else [],
        summaries={rule.id: rule.summary for rule in RULES},
        noted=noted,
        filters={
            "agent": Counter(its[0].who for its in noted),
            "kind": Counter(kind for its in noted for kind in {note.kind for note in its}),
            "repository": Counter(its[0].change.repository for its in noted),
        },
        runs=run_groups(data.runs.envelopes if data.runs else []),
        unread=unread[:_MOST_UNREAD],
        more_unread=len(unread[_MOST_UNREAD:]),
        style=Markup(_asset("style.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _by_repository(data: ReportData) -> list[tuple[RepositoryRow, Tally, int]]:
    """Each repository with its counts and the number of agents' changes, most of those first."""
    changes = defaultdict(list)
    for change in data.changes:
        changes[change.repository].append(change)
    of_agents = Counter(change.repository for change in data.changes if change.agent)
    rows = sorted(data.repositories, key=lambda row: -of_agents[row.repository])
    return [(row, tally(changes[row.repository]), of_agents[row.repository]) for row in rows]


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _marked(pattern: re.Pattern[str], element: Markup, text: str) -> Markup:
    """The text, escaped, with what the pattern captures inside an element."""
    parts = enumerate(pattern.split(CONTROL.sub(" ", text)))
    return Markup().join(element.format(part) if n % 2 else part for n, part in parts)


def _visible(value: object) -> object:
    """Control characters could turn the text around them back to front."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return CONTROL.sub(" ", str(value)) if is_text else value
