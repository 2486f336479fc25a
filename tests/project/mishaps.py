"""A month's work in a process that is killed, or whose disk fills up, at one moment after another.

Each attempt is a fork, so that the imports are paid for once. It has a copy of the project, and
notes every step that was acknowledged in a file of its own.
"""

import os
import resource
import shutil
import signal
import sys
from pathlib import Path

import lbrm
from lbrm.project.decisions import Decision
from lbrm.project.project import Project
from tests.workflows.review.team import coded, job_titles

ROWS = job_titles(300, 1)


def month(project, acknowledge):
    queue = lbrm.review(project, ROWS, batch="february", audit=40)
    acknowledge("batch")
    for line in project.lines.open(project.batches.named(None).id, of_audit=True, most=3):
        project.decisions.add([Decision(line.id, 0, "Office", "ann", True)])
        acknowledge("decision")
    lbrm.learn(project, coded(queue)[3:30].assign(decided_by="bo"))
    acknowledge("round")


def attempt(folder, mishap, size):
    """The mishap comes at that statement to the database, or at that size of any file."""
    project, statements = Project.open(folder), iter(range(1, 10**9))
    log = os.open(folder / "acknowledged", os.O_WRONLY | os.O_CREAT)

    def hear(statement):
        if not statement.startswith("SELECT") and next(statements) == size:
            os.kill(os.getpid(), signal.SIGKILL)

    if mishap == "kill":
        project.database._connection.set_trace_callback(hear)
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    try:
        month(project, lambda step: os.write(log, f"{step}\n".encode()))
    except lbrm.InputError as error:
        os.write(log, f"refused: {error}\n".encode())


if __name__ == "__main__":
    original, mishap, *sizes = sys.argv[1:]
    month(Project.open(shutil.copytree(original, "whole")), lambda _: None)
    for size in sizes:
        copy = Path(shutil.copytree(original, size))
        if not os.fork():
            attempt(copy, mishap, int(size))
            os._exit(0)
        os.wait()
