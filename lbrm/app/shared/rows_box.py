"""The box that puts a user's rows into a file that is made to be handed out."""

from lbrm.app.shared import show, widgets
from lbrm.app.shared.widgets import Binding
from lbrm.explorer.privacy import is_sample
from lbrm.studies.study import Study


def draw(study: Study, bound: Binding) -> None:
    if is_sample(study):
        show.hint("It shows the sample’s rows, which are public.")
    elif study.has_rows and widgets.switch("Show the rows’ ids, values and pictures in it", bound):
        show.hint("Whoever gets the file can read as many held-out rows as fit in 3 MB.")
    else:
        show.hint("It holds the names of classes and columns, and calls a row “Row 17”.")
