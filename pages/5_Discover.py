"""Discover: learn a hierarchy from flat labels."""

from lbrm.ui import discovery, frame, show

with frame.page(
    "Discover", "It groups the classes that a classifier confuses, from training rows only."
):
    both = discovery.run(frame.study())
    discovery.scoreboard(both)
    clustering = discovery.choose(both)
    found = both[clustering]
    show.remarks(found.study.notes, found.study.warnings)
    show.tabs(
        "findings",
        {
            "What gets confused": lambda: discovery.clusters(found),
            "Groups and their names": lambda: discovery.groups(both, clustering),
            "Estimated against true error": lambda: discovery.risk(found),
            "Across the data’s own branches": lambda: discovery.across_branches(found),
        },
    )
