"""Which RFCs a title or a description says are implemented."""

import re

from closeout.domain.text.lazy_pattern import lazy_pattern

_REFERENCE = (
    r"(?:(?:rfc|adr)[ _-]?#?[0-9]{1,9}\b(?![\w./-]*\.(?:md|markdown|mdx)\b)"
    r"|[^\s,;()]{1,300}?\.(?:md|markdown|mdx)\b)"
)
_HEDGES = "not|never|partly|partially|will|would|should|could|can|may|to|yet"
_CLAIM = lazy_pattern(
    rf"(?P<hedge>(?:\b(?:{_HEDGES})|n['\u2019]t) (?:\w+ly )?)?"
    r"(?:\bimplement(?:s|ed)?|^implement(?:ing|ation of)):? (?:the )?"
    rf"(?P<names>{_REFERENCE}(?:(?:,? and|,) {_REFERENCE})*+)"
    r"(?P<part> (?:in part|partly|partially)\b)?",
    re.IGNORECASE,
)


def implemented_in(text: str) -> list[str]:
    """The RFCs that plain text claims to implement, as numbers such as `RFC 7` or as paths."""
    claims = _CLAIM.finditer(" ".join(text.split()))
    firm = (claim["names"] for claim in claims if not claim["hedge"] and not claim["part"])
    return [name for names in firm for name in re.findall(_REFERENCE, names, re.IGNORECASE)]
