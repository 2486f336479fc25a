"""One row's risk path, as a sentence and a table."""

import pandas as pd

from lbrm._utils.plain_numbers import plain
from lbrm.core.explanation import Explanation
from lbrm.core.policy import Policy
from lbrm.display.numbers import percent
from lbrm.display.results import Paragraph, Section, Table


def risk_path(policy: Policy, explanation: Explanation) -> list[Section]:
    lines = []
    for step in explanation.steps:
        line = {
            "At": step.node,
            "Probability": percent(step.probability),
            "Likeliest next": ", ".join(
                f"{name} {percent(share)}" for name, share in step.children[:3]
            ),
        }
        if step.precipitance_risk is not None and step.conservative_risk is not None:
            line |= {
                "Risk of going on, × λ": plain(policy.parameter * step.precipitance_risk),
                "Risk of stopping": plain(step.conservative_risk),
            }
        lines.append(line | {"Decision": "Answers" if step.stops else "Goes on"})
    return [
        Paragraph(f"The answer is {explanation.answer}.", is_lead=True),
        Paragraph(explanation.reason),
        Table(pd.DataFrame(lines).fillna(""), "The row’s risk path"),
    ]
