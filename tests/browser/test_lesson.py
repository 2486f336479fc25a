from playwright.sync_api import expect

from lbrm.workflows.lesson.challenges import Challenges
from lbrm.workflows.lesson.steps import STEPS
from tests.browser.driver import LBRM, serve


def test_a_teacher_gives_the_lesson_on_a_projector(visit, foods):
    tab = visit("Lesson", size=(1280, 720), theme="dark")
    for step in (each for each in STEPS if not each.is_extra):
        pictures = tab.sees(step.title).page.locator(".flipbook")
        for part in (pictures, tab.page.locator(".st-key-story")):
            expect(part).to_be_in_viewport(ratio=1)
        before = pictures.locator(".pictures").inner_html()
        tab.drag(step.controls[-1].label[0], 0.9)
        assert pictures.locator(".pictures").inner_html() != before
        tab.page.mouse.up()
        if step.name == "Score":
            tab.page.get_by_role("button", name="Heart").press("Enter")
            tab.sees("“Heart” is too cautious: 1 step from the truth, at β = 0.2 each")
        tab.click("Next")
    tab.click("Your costs", "link").arrive("Explore").sees("Raise α").drag("α", 0.75)
    tab.release().click("least error").sees("Be more cautious")
    challenge = Challenges(foods).variant(0)["costs"]
    tab.type("Exact value of λ", challenge.solutions(challenge.slider)[0][1]).sees("Solved:")
    tab.click("All challenges", "link").reload().sees("You have solved 1 of 5")


def test_the_second_address_works_as_a_servers_first_request(visit):
    with serve(*LBRM) as server:
        tab = visit("Learn?step=3", server.url).arrive("Lesson").sees(STEPS[2].title)
        assert [cookie["path"] for cookie in tab.context.cookies() if "lbrm" in cookie["name"]] == [
            "/"
        ]
        tab.click("Next").reload().sees(STEPS[3].title)
        tab.context.close()
