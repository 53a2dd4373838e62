"""What a new commit, pull request or tracking item says, and whose it is."""

from msgspec import Struct

from closeout.domain.forge.marker import Marker
from closeout.domain.limits import LARGEST_DOCUMENT
from closeout.domain.result.errors import CloseoutError
from closeout.domain.secrets.masking import without_tokens
from closeout.operations.context.context import Context
from closeout.providers.fitting import Limit, fit_line

_SUBJECT = Limit(72)


class TextOptions(Struct, frozen=True):
    """The flags that give a title, a description and a marker."""

    title: str | None = None
    body: str | None = None
    body_file: str | None = None
    workflow: str | None = None
    key: str | None = None

    def marker(self, context: Context) -> Marker:
        return Marker(self.workflow or context.pipeline.workflow or "closeout", self.key or "")

    def text(self, context: Context) -> str | None:
        if self.body_file is None:
            return self.body
        if self.body is not None:
            raise CloseoutError("--body and --body-file were both given.", "Pass one of them.")
        return context.read_text(self.body_file, LARGEST_DOCUMENT)

    def commit_message(self, context: Context) -> str | None:
        """The title as a commit's subject. One that had to be cut follows in full as the body."""
        title = without_tokens(self.title or "", context.secrets).strip()
        subject = fit_line(title, _SUBJECT)
        if subject == " ".join(title.split()):
            return subject or None
        return "\n".join([subject, "", *title.splitlines()])

    @property
    def heading(self) -> str:
        return " ".join((self.title or "").split())
