"""What if: the present policy in a changed world."""

from lbrm.app.pages.what_if import what_if
from lbrm.app.shared import frame, policy_line, show

with frame.page("What if", "Policies are retuned on validation rows, and judged on test rows."):
    what_if.follow_link()
    shown = frame.study()
    policy_line.draw(shown)
    show.tabs(
        "questions",
        {
            what_if.MIX: lambda: what_if.mix(shown),
            what_if.NEW_CLASSES: lambda: what_if.new_classes(shown),
            what_if.LABELS: lambda: what_if.labels(shown),
        },
    )
    show.remarks((), shown.study.warnings)
