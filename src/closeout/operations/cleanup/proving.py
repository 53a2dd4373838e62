"""Has git prove what it can of one repository's pull requests, and keeps the answers."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from closeout.domain.cleanup.activity import last_notice
from closeout.domain.cleanup.facts import Candidate, ListedPull, Successor
from closeout.domain.cleanup.proof import BaseProof, InBase, Proof
from closeout.domain.cleanup.successors import SuccessorIndex, SuccessorLead, Vetted
from closeout.domain.records import replace
from closeout.domain.text.words import count
from closeout.git.proofs.prover import Prover
from closeout.operations.cleanup.vetting import Vetter
from closeout.operations.context.context import Context
from closeout.operations.context.policy import Policies

Tips = Callable[[Prover, set[str], set[str]], dict[str, str]]
"""Gets these base branches and heads into the prover, and returns the bases' commits."""


class Proofs:
    def __init__(
        self,
        context: Context,
        policies: Policies,
        prover: Callable[[], Prover],
        tips: Tips,
        stale_label: str,
    ) -> None:
        self._stale_label = stale_label
        self._context, self._policies = context, policies
        self._make_prover = prover
        self._get_tips = tips
        self._tips: dict[str, str] = {}
        self._proofs: dict[str, Proof] = {}
        self._proved: dict[str, tuple[str, str]] = {}
        """The base and the head that each proof is about."""
        self._base_merges: dict[str, frozenset[str]] = {}
        self._unaltered: set[tuple[str, str, str]] = set()
        self.unreachable: str | None = None
        """git's reason, if any fetch failed through the remote's own fault."""

    def prove(
        self, candidates: Sequence[Candidate], others: Iterable[ListedPull]
    ) -> list[ListedPull]:
        """Proves the candidates and their possible successors, and returns all of them."""
        pulls = [*others, *(candidate.listed for candidate in candidates)]
        everyone = self.of_heads(pulls, filter(None, map(self._marked_head, candidates)))
        proofs = filter(None, (self.of(pull).base_proof for pull in everyone))
        if unknown := [found for found in proofs if found.state is InBase.UNKNOWN]:
            number = count(len(unknown), "pull request")
            self._context.warn(f"No proof could be had for {number}. {unknown[0].why}")
        self._read_pushes([each for each in candidates if each.listed.base in self._tips])
        return everyone

    def of_heads(self, pulls: Iterable[ListedPull], also: Iterable[str] = ()) -> list[ListedPull]:
        """Proves each head once against its base, and returns the pull requests with no repeats.

        `also` are other commits to fetch.
        """
        everyone = list({pull.id: pull for pull in pulls}.values())
        new = [pull for pull in everyone if self._proved.get(pull.id) != (pull.base, pull.head)]
        bases, heads = {p.base for p in new} - self._tips.keys(), {*(p.head for p in new), *also}
        if not heads:
            return everyone
        self._context.environment.meter("Fetching", 0, len(new))
        tips = self._tips = self._tips | self._get_tips(self._prover, bases, heads)
        self._note_outage()
        self._context.environment.meter("Proving", 0, len(new))
        base_proofs = self._base_proofs([(tips.get(pull.base), pull) for pull in new])
        for pull, base_proof in zip(new, base_proofs, strict=True):
            self._proofs[pull.id] = Proof(base_proof, tips.get(pull.base))
            self._proved[pull.id] = pull.base, pull.head
        return everyone

    def state_of(self, pull: ListedPull) -> InBase | None:
        found = self.of(pull).base_proof
        return found.state if found else None

    def of(self, pull: ListedPull) -> Proof:
        return self._proofs.get(pull.id, Proof())

    def at(self, pull: ListedPull, tip: str | None) -> Proof:
        """A pull request's proof against `tip`, worked out again if the base has moved."""
        if tip == self.of(pull).base_tip:
            return self.of(pull)
        self._prover.fetch([], filter(None, [tip]))
        self._note_outage()
        return Proof(self._base_proofs([(tip, pull)])[0], tip)

    def with_pushes(self, pull: Candidate) -> Candidate:
        """The pull request, with what git showed of the pushes to it."""
        base = pull.listed.base
        move = (self._tips.get(base), self._marked_head(pull), pull.listed.head)
        merges = self._base_merges.get(base, frozenset())
        return replace(pull, base_merges=merges, as_marked=move in self._unaltered)

    def index(self, pulls: Sequence[ListedPull]) -> SuccessorIndex:
        base_proofs = ((pull.id, self.of(pull).base_proof) for pull in pulls)
        return SuccessorIndex(
            pulls, {name: base_proof.paths for name, base_proof in base_proofs if base_proof}
        )

    def containers(
        self, pulls: Sequence[ListedPull], index: SuccessorIndex
    ) -> dict[str, list[SuccessorLead]]:
        """For each pull request, the newer ones that contain its whole change."""
        tries = [(pull, other) for pull in pulls for other in index.may_contain(pull)]
        held = self._prover.contains([(self._tips[o.base], n.head, o.head) for o, n in tries])
        found: dict[str, list[SuccessorLead]] = {pull.id: [] for pull in pulls}
        for (pull, other), holds in zip(tries, held, strict=True):
            found[pull.id] += [SuccessorLead(other.id, "contains", other.head)] if holds else []
        return found

    def vet(self, other: Successor, tip: str) -> Vetted:
        vetted = self._vetter.vet(other, tip)
        self._note_outage()
        return vetted

    @cached_property
    def _prover(self) -> Prover:
        return self._make_prover()

    @cached_property
    def _vetter(self) -> Vetter:
        return Vetter(self._context, self._policies, self._prover)

    def _note_outage(self) -> None:
        self.unreachable = self.unreachable or self._prover.unreachable

    def _base_proofs(self, pairs: Sequence[tuple[str | None, ListedPull]]) -> list[BaseProof]:
        found = iter(self._prover.base_proofs([(tip, pull.head) for tip, pull in pairs if tip]))
        cause = self._prover.unreachable or "it may have been deleted"
        lost = BaseProof(InBase.UNKNOWN, why=f"Its base could not be fetched: {cause.rstrip('.')}.")
        return [next(found) if tip else lost for tip, _ in pairs]

    def _read_pushes(self, pulls: Sequence[Candidate]) -> None:
        for base, tip in self._tips.items():
            heads = [p.listed.head for p in pulls if p.listed.base == base and len(p.commits) > 1]
            self._base_merges[base] = self._prover.base_merges(tip, heads)
        moves = ((self._tips[p.listed.base], self._marked_head(p), p.listed.head) for p in pulls)
        self._unaltered = self._prover.unaltered([(t, old, new) for t, old, new in moves if old])

    def _marked_head(self, pull: Candidate) -> str | None:
        """The head that it had when it got the mark that it bears, if it has moved since."""
        notice = last_notice(pull) if pull.listed.has_label(self._stale_label) else None
        head = notice.marker.key if notice and notice.marker else None
        return None if head == pull.listed.head else head
