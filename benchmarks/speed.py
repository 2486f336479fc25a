"""``make benchmarks``: measure every line, and write the table in docs/performance.md.

With names as arguments, only those benchmarks run, and the manual is left alone.
"""

import sys

from benchmarks import app, encoding, projects, reading, scoring, serving, training
from benchmarks.measure import machine, markdown, write_section

BENCHMARKS = (
    scoring.one_curve,
    training.default_model,
    training.samples,
    training.more_rows,
    training.training,
    training.short_texts,
    training.wide_node,
    scoring.screening,
    serving.one_row,
    serving.one_row_of_samples,
    serving.numeric_csv,
    reading.level_columns,
    reading.proposing,
    serving.top_k,
    scoring.large_file,
    encoding.pictures,
    app.first_visit,
    app.dragging,
    app.shared_server,
    app.long_run,
    projects.long_project,
    projects.team,
)


def main(names: list[str]) -> None:
    rows = []
    for benchmark in BENCHMARKS:
        for line in benchmark() if benchmark.__name__ in names or not names else ():
            rows.append(line.cells())
            print(*rows[-1], sep=" | ", flush=True)
    if not names:
        table = markdown(("Work", "Baseline", "Ours", "Baseline’s", "Ratio"), rows)
        write_section("performance.md", "measured", f"On {machine()}.\n\n{table}")


if __name__ == "__main__":
    main(sys.argv[1:])
