"""The lesson's second address, which the menu does not list. Teachers' links lead here."""

from lbrm.app.pages.lesson import lesson
from lbrm.app.shared import frame

with frame.page("Lesson", lesson.PURPOSE, path="Learn"):
    lesson.draw()
