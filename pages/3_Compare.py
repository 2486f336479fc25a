"""Compare: the paper's experiment, on any data."""

from lbrm.app.pages import comparison
from lbrm.app.shared import frame, show

with frame.page("Compare", "Every rule gets the same probabilities and the same tuning."):
    shown = frame.study()
    study = shown.study
    ranking = comparison.ranking_of(shown)
    comparison.table(ranking)
    show.tabs(
        "evidence",
        {
            "Curves": lambda: comparison.curves(ranking.experiment),
            "Best at each α": lambda: comparison.winners(ranking.experiment),
            "Models": lambda: comparison.models(shown, ranking),
            "Reliability": lambda: comparison.calibration(study),
            "Costly confusions": lambda: comparison.confusions(shown, ranking.alpha),
            "More": lambda: comparison.more(study, ranking),
        },
    )
    show.remarks(ranking.notes, ranking.warnings)
