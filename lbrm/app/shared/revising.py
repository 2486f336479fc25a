"""What a revision would do to a project, and the button that makes it."""

from functools import partial

import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.shared import show
from lbrm.app.shared.session import tab
from lbrm.app.state.projects import OpenProject
from lbrm.display.results import Paragraph
from lbrm.workflows.projects.revising import Revision, carry_out


def offer(opened: OpenProject, revision: Revision) -> bool:
    """Whether it has just been made, or has begun to train its round.

    What it costs stands above the button, and the table of changes below.
    """
    lead, *rest = revision.sections()
    show.sections([lead])
    show.remarks(
        revision.notes, [*(x.text for x in rest if isinstance(x, Paragraph)), *revision.warnings]
    )
    task, above = opened.tasks["round"], st.container()
    show.sections(each for each in rest if not isinstance(each, Paragraph))
    revision.check()
    if not above.button("Revise the project’s classes", type="primary", disabled=bool(task.job)):
        return False
    if opened.project.round:
        task.start(partial(carry_out, opened.project, revision))
    else:
        tab().news += carry_out(opened.project, revision, Workers()).written()
    return True
