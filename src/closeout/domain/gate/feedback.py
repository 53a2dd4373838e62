"""What an agent needs in order to put a failed run right. `render/feedback.py` words it."""

from collections.abc import Sequence

from msgspec import Struct, field

from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.checks import Check
from closeout.domain.gate.remarks import Remark, Remarks


class Problem(Struct, frozen=True):
    """A broken rule, or something else that stands in the way. Only `detail` quotes others."""

    heading: str
    detail: str
    fix: str
    places: Sequence[Remark] = ()


class Feedback(Struct, frozen=True):
    failures: Sequence[Problem] = ()
    warnings: Sequence[Problem] = ()
    pull: ChangeRequestFacts | None = None
    failed_checks: Sequence[Check] = ()
    remarks: Remarks = field(default_factory=Remarks)
