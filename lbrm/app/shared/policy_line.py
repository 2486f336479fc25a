"""One line on the present policy: what it is, how it came about, and the way back."""

import streamlit as st

from lbrm.app.shared import show
from lbrm.app.shared.session import tab
from lbrm.app.shared.wording import in_app_words
from lbrm.app.state import workspace
from lbrm.app.state.history import promised
from lbrm.app.state.shown import ShownStudy
from lbrm.display.markup import tag
from lbrm.studies.promise_words import naming


def draw(shown: ShownStudy) -> None:
    """Its buttons act in callbacks, so it may stand above what depends on the policy."""
    entry, opened = shown.entry, shown.opened
    with st.container(key="policy", horizontal=True, vertical_alignment="center", gap="small"):
        words = tag(
            "span", "The policy is ", tag("b", str(entry.policy)), f": {entry.how}.", _naming(shown)
        )
        show.html(tag("p", words, data_part="policy"), width="content")
        if shown.is_behind:
            present = opened.history.present
            _warn(f"Another tab has since chosen {present.policy}: {present.how}.")
            st.button("Take that one", "catch up", on_click=shown.catch_up)
            st.button("Keep this one", "keep", on_click=shown.keep)
            return
        if (dropped := entry.dropped) and dropped.policy.promise:
            _warn(f"This drops the promise of {promised(dropped.policy.promise)}.")
            if dropped is not entry.before:
                st.button("Restore it", "restore", on_click=shown.choose, args=(dropped,))
        where = "project" if shown.source.project else "workspace"
        if opened.has_file and opened.kept is not entry:
            st.button(f"Save to the {where}", "save policy", on_click=shown.keep)
        if failure := workspace.failures.get(shown.source.file):
            _warn(f"The {where} lacks your last change. {in_app_words(failure)}")
        st.button(
            "Undo",
            "undo",
            on_click=shown.undo,
            args=(entry,),
            icon=":material/undo:",
            disabled=not entry.before,
        )


def _naming(shown: ShownStudy) -> str:
    """A promise alone flatters a policy that says little."""
    study, policy = shown.study, shown.policy
    if not policy.promise:
        return ""
    scores = tab().memo("promised", (study, shown.entry), lambda: study.score(policy))
    return f" {naming(scores, 'the test rows')}"


def _warn(words: str) -> None:
    show.html(tag("p", words, class_="warning", role="status"), width="content")
