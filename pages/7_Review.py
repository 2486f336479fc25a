"""Review: answer new rows, decide those that need a person, check the promise, and learn."""

from lbrm.app.pages.review import answers, check, deciding, learning, queues
from lbrm.app.shared import address, frame, policy_line, show
from lbrm.app.shared.session import tab

with frame.page("Review", "People finish what the policy could not, and the model learns from it."):
    if beginning := tab().beginning:
        address.write_study()
        review = queues.first_review(beginning)
        deciding.draw(review)
        learning.learn_from(review, None)
    else:
        shown = frame.study()
        policy_line.draw(shown)
        answers.upload(shown)
        show.tabs(
            "review",
            {
                "1. Answer new rows": lambda: answers.draw(shown),
                "2. Decide the queue": lambda: deciding.draw(queues.review_of(shown)),
                "3. Check new rows": lambda: check.draw(shown),
                "4. Learn": lambda: learning.draw(shown),
            },
        )
