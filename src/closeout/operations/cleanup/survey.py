"""Reads one repository's pull requests, gathers the proofs, and decides. It writes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain

from closeout.domain.cleanup.actions import Action, ActionKind, Decision, Kept
from closeout.domain.cleanup.activity import EARLY, LIFTED, REPLACED, activity_of
from closeout.domain.cleanup.decider import Decider
from closeout.domain.cleanup.facts import Candidate, FreshRead, ListedPull
from closeout.domain.cleanup.proof import BaseProof, InBase, Proof
from closeout.domain.cleanup.scope import owner_of, updater_of
from closeout.domain.cleanup.successors import SuccessorLead, has_key, labelled, name_of
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError
from closeout.git.proofs.prover import Prover
from closeout.operations.cleanup.proving import Proofs, Tips
from closeout.operations.cleanup.screening import Screening
from closeout.operations.cleanup.signs import ReadSuccessor, SignReader
from closeout.operations.context.context import Context
from closeout.operations.context.policy import Policies
from closeout.providers.protocol import CleanupSource


class Survey:
    def __init__(
        self,
        context: Context,
        policies: Policies,
        source: CleanupSource,
        decider: Decider,
        prover: Callable[[], Prover],
        tips: Tips = Prover.fetch,
        ignored_checks: Sequence[str] = (),
    ) -> None:
        self.decider = decider
        self._context = context
        self._source = source
        self._proofs = Proofs(context, policies, prover, tips, decider.settings.stale_label)
        self._signs = SignReader(source, self._proofs, decider.settings.mark_when, ignored_checks)
        self.open_pulls: list[ListedPull] = []
        """All that were open when `decide` listed them, in scope or not."""
        self._leads: dict[str, Sequence[SuccessorLead]] = {}
        """For each pull request, the leads that its decision rests on."""

    def decide(self) -> list[Decision]:
        """One decision for each open pull request in scope, oldest first."""
        context, decider = self._context, self.decider
        pulls = self.open_pulls = list(context.counting("Listing", self._source.open_pulls()))
        owned = [pull for pull in pulls if owner_of(pull, decider.owners)]
        self._warn_about(pulls, owned)
        stacked = defaultdict(list)
        for pull in pulls:
            stacked[pull.base].append(pull.id)
        screening = Screening(context, self._source, decider, partial(self._unproved, owned))
        kept = screening.reasons(owned)
        decisions: dict[str, Decision] = {
            pull.id: Kept(pull, kept.get(pull.id, "Its facts could not all be read."))
            for pull in owned
        }
        to_read = [pull for pull in owned if pull.id not in kept]
        candidates = []
        for full in context.counting("Reading", self._source.details(to_read), len(to_read)):
            above = stacked[full.listed.branch]
            # Only git can tell whether someone's commit is just a merge of the base.
            at_best = replace(full, base_merges=frozenset(c.sha for c in full.commits[1:]))
            settled = decider.settled(full, above)
            if settled and decider.settled(at_best, above) == settled:
                decisions[full.listed.id] = settled
            else:
                candidates.append(full)
        self._signs.read([candidate.listed for candidate in candidates])
        proved = candidates and not decider.settings.inactivity_only
        leads = self._prove(candidates, owned) if proved else {}
        decisions |= self._with_successors(
            list(map(self._proofs.with_pushes, candidates)), leads, stacked
        )
        return sorted(decisions.values(), key=lambda decision: decision.pull.age_order)

    def read_signs_again(self, action: Action) -> None:
        """Renews the facts of the `mark-when` reasons, if an action may rest on them."""
        if self._rests_on_signs(action):
            self._signs.read_again(action.pull, self._leads.get(action.pull.id, []))

    def rests_on_git(self, action: Action) -> bool:
        """Whether deciding again takes the base's tip, since a proof of git's may be the reason."""
        on_signs = self._rests_on_signs(action) and self._proofs.of(action.pull).base_tip
        return bool(action.base_tip or self._leads_of(action) or on_signs)

    def decide_again(self, action: Action, fresh: FreshRead) -> Decision:
        """Decides again on what the provider says now, and renews any proof that is out of date."""
        pull = fresh.candidate.listed
        if (pull.head, pull.base) != (action.pull.head, action.pull.base):
            return Kept(pull, "It was pushed to, or given another base, since the plan.")
        decider = replace(self.decider, now=self._context.clock.now())
        candidate, proof = self._proofs.with_pushes(fresh.candidate), self._proofs.of(pull)
        if self.rests_on_git(action):
            proof = self._proofs.at(pull, fresh.base_tip)
        leads = self._leads_of(action)
        proof, _ = self._succeeded(decider, candidate, proof, leads, self._source.successor)
        if self._rests_on_signs(action):
            proof = self._with_outlook(candidate, proof, self._source.successor)
        return decider.decide(candidate, fresh.stacked, proof)

    def require_complete(self) -> None:
        """Blocks the run if commits could not be fetched, so that it does not pass for finished."""
        if self._proofs.unreachable:
            raise BlockedError(
                f"The commits to judge could not all be fetched: {self._proofs.unreachable}.",
                "Check that the token may read the repository's code, and run this again.",
            )

    def _rests_on_signs(self, action: Action) -> bool:
        may = action.mark_kind == LIFTED or action.mark_kind.startswith(EARLY)
        return may and bool(self.decider.settings.mark_when)

    def _leads_of(self, action: Action) -> Sequence[SuccessorLead]:
        on_leads = action.successor or action.mark_kind == LIFTED
        return self._leads.get(action.pull.id, []) if on_leads else []

    def _unproved(
        self, owned: Sequence[ListedPull], pulls: Sequence[ListedPull]
    ) -> list[ListedPull]:
        """Those that hold work which the base lacks, with no lead to any successor."""
        everyone = self._proofs.of_heads([*_newer(pulls, owned), *pulls])
        merged = self._merged(filter(has_key, pulls))
        index = self._proofs.index([*everyone, *merged])
        live = [pull for pull in pulls if self._proofs.state_of(pull) is InBase.NO]
        containers = self._proofs.containers(live, index)
        return [p for p in live if not (labelled(p) or containers[p.id] or index.same_key(p))]

    def _merged(self, older: Iterable[ListedPull]) -> list[ListedPull]:
        """The merged pull requests in scope that were opened since the oldest of these."""
        since = min((pull.created_at for pull in older), default=None)
        listed = self._source.merged_pulls(since) if since else ()
        return [pull for pull in listed if owner_of(pull, self.decider.owners)]

    def _warn_about(self, pulls: Sequence[ListedPull], owned: Sequence[ListedPull]) -> None:
        name = self._context.repo.detection.repository.slug or "this repository"
        if pulls and not owned:
            self._context.warn(
                f"Nothing in {name} is in scope. It takes both an --author and a marker, "
                "--branch-prefix or --label; or a --preset."
            )
        settings = self.decider.settings
        if settings.inactivity_only and "duplicate" in settings.mark_when:
            self._context.warn(
                "--mark-when duplicate needs git, which --inactivity-only turns off."
            )
        for updater in sorted(set(filter(None, map(updater_of, owned)))):
            self._context.warn(
                f"The scope takes in {updater.capitalize()}'s pull requests in {name}. Closing one "
                "tells it never to offer that update again."
            )

    def _prove(
        self, candidates: Sequence[Candidate], owned: Sequence[ListedPull]
    ) -> dict[str, list[SuccessorLead]]:
        """Fills in the git proofs, and returns each pull request's leads, the strongest first."""
        decider, pulls = self.decider, [candidate.listed for candidate in candidates]
        others = _newer(pulls, owned)
        everyone = self._proofs.prove(candidates, others)
        rivalled = list(filter(self._signs.may_be_duplicate, pulls))
        merged = self._merged([*filter(has_key, pulls), *rivalled])
        index = self._proofs.index([*everyone, *merged])
        self._signs.read_rivals([*others, *merged] if rivalled else [])
        containers = self._proofs.containers(pulls, index)
        leads = {}
        for candidate in map(self._proofs.with_pushes, candidates):
            pull = candidate.listed
            kind = activity_of(candidate, decider.settings, decider.now).mark_kind
            hints = index.same_key(pull, kind.removeprefix(REPLACED))
            hints += self._signs.duplicates(pull, kind.rpartition("/")[2])
            leads[pull.id] = [*labelled(pull), *containers[pull.id], *hints]
        return leads

    def _succeeded(
        self,
        decider: Decider,
        pull: Candidate,
        proof: Proof,
        leads: Sequence[SuccessorLead],
        read: ReadSuccessor,
    ) -> tuple[Proof, Sequence[SuccessorLead]]:
        """Tries the leads in turn. Gives the proof and the lead that held, or all if none did."""
        tip, state = proof.base_tip, proof.base_proof.state if proof.base_proof else None
        if not tip or state not in (InBase.NO, InBase.EDITED):
            return proof, ()
        for lead in leads:
            other = read(lead.id) if self._signs.bears_out(pull.listed, lead) else None
            if other and other.listed.base == pull.listed.base:
                vetted = self._proofs.vet(other, tip)
                if vetted.unread:
                    return Proof(BaseProof(InBase.UNKNOWN, why=vetted.flaw or ""), tip), ()
                proof = decider.weigh(pull, proof, lead, vetted)
            if proof.successor or proof.duplicate:
                return proof, [lead]
        return proof, leads

    def _with_outlook(self, pull: Candidate, proof: Proof, read: ReadSuccessor) -> Proof:
        return replace(proof, outlook=self._signs.outlook(pull, proof, read))

    def _reader(self, pulls: Sequence[Candidate], leads: Iterable[SuccessorLead]) -> ReadSuccessor:
        """Reads each successor once, and together those that the signs point to."""
        ids = [lead.id for lead in leads if lead.kind == "issue"]
        ids += self._signs.closers(pull.listed for pull in pulls)
        known = self._source.successors(list(dict.fromkeys(ids)))
        return cache(lambda id_: known[id_] if id_ in known else self._source.successor(id_))

    def _with_successors(
        self,
        candidates: Sequence[Candidate],
        leads: Mapping[str, list[SuccessorLead]],
        stacked: Mapping[str, list[str]],
    ) -> dict[str, Decision]:
        """Decides newest first, so a replaced one replaces none and a successor stays open."""
        decisions: dict[str, Decision] = {}
        survivors: dict[str, ListedPull] = {}
        decider, read = self.decider, self._reader(candidates, chain(*leads.values()))
        for candidate in sorted(candidates, key=lambda c: c.listed.age_order, reverse=True):
            pull, above = candidate.listed, stacked.get(candidate.listed.branch, [])
            marked = pull.has_label(decider.settings.stale_label)
            spared = pull.id in survivors or decider.settled(candidate, above)
            usable = [
                lead
                for lead in ([] if spared else leads.get(pull.id, []))
                if not _is_leaving(decisions.get(lead.id), or_marked=not marked)
            ]
            proof, self._leads[pull.id] = self._succeeded(
                decider, candidate, self._proofs.of(pull), usable, read
            )
            proof = self._with_outlook(candidate, proof, read)
            decision = decisions[pull.id] = decider.decide(candidate, above, proof)
            if isinstance(decision, Action) and decision.successor:
                survivors[decision.successor.id] = pull
        for request_id, older in survivors.items():
            if isinstance(found := decisions.get(request_id), Action) and found.act.closes:
                decisions[request_id] = Kept(
                    found.pull, f"It is the successor of {name_of(older)}."
                )
        return decisions


def _newer(pulls: Sequence[ListedPull], owned: Sequence[ListedPull]) -> list[ListedPull]:
    """The open pull requests that could succeed any of these."""
    oldest, bases = min(pull.age_order for pull in pulls), {pull.base for pull in pulls}
    return [p for p in owned if p.age_order > oldest and p.base in bases and p.head]


def _is_leaving(decision: Decision | None, *, or_marked: bool) -> bool:
    """Whether this run closes it as redundant, or else marks it as that."""
    if not isinstance(decision, Action) or not (decision.successor or decision.base_tip):
        return False
    return decision.act.closes or (or_marked and decision.act is ActionKind.MARK)
