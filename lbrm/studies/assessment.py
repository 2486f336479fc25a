"""How a policy did on some labelled rows, and whether a promise held there."""

from dataclasses import dataclass
from typing import Any

from lbrm.core.judged import Judged, Verdict
from lbrm.core.policy import Policy
from lbrm.core.promise import Promise
from lbrm.studies.part import Part


@dataclass(frozen=True, eq=False)
class Assessment:
    policy: Policy
    judged: Judged
    verdict: Verdict | None

    @classmethod
    def of(cls, policy: Policy, part: Part, promise: Promise | None) -> "Assessment":
        """The promise need not be the policy's own."""
        judged = part.judged(policy)
        verdict = judged.verdict(promise, part.branches, part.look) if promise else None
        return cls(policy, judged, verdict)

    def figures(self) -> dict[str, Any]:
        """As plain values, for a table or for JSON."""
        policy, judged, scores = self.policy, self.judged, self.judged.scores()
        found: dict[str, Any] = {
            "rule": policy.rule.id,
            "parameter": policy.parameter if policy.rule.tunable else None,
        }
        cost = judged.loss if policy.prices else (None, None, None)
        for name, estimate in (("ha", judged.ha), ("wtie", judged.wtie), ("cost", cost)):
            found |= zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True)
        return found | {
            "promise": self.verdict.word if self.verdict else None,
            "named": scores.named,
            "named_accuracy": scores.named_accuracy,
        }
