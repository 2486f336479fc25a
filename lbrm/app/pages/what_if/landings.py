"""Where the rows of new classes stop, on Explore's tree; ``landings.js`` is its other half."""

import numpy as np
import streamlit as st

from lbrm.core.policy import Policy
from lbrm.core.staircase import Staircase
from lbrm.display import assets
from lbrm.display.outcomes import PLAIN_WORDS
from lbrm.explorer import dots
from lbrm.workflows.what_if.new_classes import NewClasses


def draw(new: NewClasses, policy: Policy) -> None:
    study, (answers, outcomes) = new.mixed, new.answers(policy)
    tree, sample = study.hierarchy, dots.sampled(study.dataset, len(answers), study.seed)
    rows = study.test.rows[study.test.truth < 0][sample]
    names = dots.named(study.dataset, rows)
    names["titles"] = [
        f"{title} (truly {path.rpartition(' > ')[2]})"
        for title, path in zip(names["titles"], new.classes[rows], strict=True)
    ]
    scene = {
        "tree": dots.outline(tree, answers),
        "outcomes": PLAIN_WORDS,
        "rows": len(answers),
        "sample": {"rows": rows.tolist(), "truths": [], **names},
    }
    counts = dots.stops_and_steps(tree, Staircase.constant(answers), outcomes, np.zeros(1), sample)
    component = st.components.v2.component(
        "landings",
        css=assets.styles("explorer/tree.css", "app/pages/what_if/landings.css"),
        js=assets.script("app/pages/what_if/landings.js"),
        isolate_styles=False,
    )
    rule = {"id": policy.rule.id, "parameters": [policy.parameter], **counts}
    component(key="landings", data={"scene": scene, "rule": rule})
