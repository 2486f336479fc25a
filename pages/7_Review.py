"""Review: decide the rows that need a person, check the promise, learn, and hand in the month."""

from lbrm.app.pages.review import page
from lbrm.app.shared import frame

with frame.page("Review", "People finish what the policy could not, and the model learns from it."):
    page.draw()
