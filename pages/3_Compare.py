"""Compare: the paper's experiment, on any data."""

from lbrm.app.pages import comparison
from lbrm.app.shared import frame, show

with frame.page("Compare", "Every rule gets the same probabilities and the same tuning."):
    shown = frame.study()
    study = shown.study
    experiment, alpha = comparison.experiment_of(shown)
    comparison.table(study, experiment, alpha)
    show.tabs(
        "evidence",
        {
            "Curves": lambda: comparison.curves(experiment),
            "Best at each α": lambda: comparison.winners(experiment),
            "Models": lambda: comparison.models(shown, experiment, alpha),
            "Reliability": lambda: comparison.calibration(study),
            "Costly confusions": lambda: comparison.confusions(shown, alpha),
            "More": lambda: comparison.more(study, experiment, alpha),
        },
    )
    show.remarks(experiment.notes, experiment.warnings)
