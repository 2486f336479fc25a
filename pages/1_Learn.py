"""Learn: why a classifier would stop early, and how it decides."""

from lbrm.app.pages.lesson import lesson
from lbrm.app.shared import frame

with frame.page("Learn", "Ten minutes, no background needed. Each step has one thing to move."):
    lesson.draw()
