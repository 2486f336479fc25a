"""Lesson: why a classifier would stop early, and how it decides."""

from lbrm.app.pages.lesson import lesson
from lbrm.app.shared import frame

with frame.page("Lesson", lesson.PURPOSE):
    lesson.draw()
