import pytest

from tests.feedback.dashboard.made_up import history
from tests.support.browser import sign_in

DRAWN = "[...document.querySelectorAll('canvas')].filter(each => Chart.getChart(each)).length"
COLOUR = "Chart.getChart(document.querySelector('canvas')).data.datasets[0].borderColor"


def test_filtering_and_reaching_the_rows_by_keyboard(page, live_server, admin_user):
    history(findings=600)
    sign_in(page, live_server.url)
    page.get_by_role("link", name="Dashboard").press("Enter")
    page.get_by_role("combobox", name="Repository").focus()
    for key in ("ArrowDown", "Tab", "ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/dashboard/?repository=shop%2Fbilling&period=90")
    panel = page.get_by_role("region", name="Accepted and rejected")
    panel.get_by_text("Show as a table").press("Enter")
    weeks = panel.locator("td:first-of-type a").all()
    accepted = max(weeks, key=lambda link: int(link.inner_text()))
    count = int(accepted.inner_text())
    accepted.press("Enter")
    page.wait_for_url("**/admin/feedback/judgement/?*")
    assert page.locator("#result_list .field-finding").count() == count > 0


@pytest.mark.slow
def test_charts_fit_a_phone_and_follow_the_theme(page, live_server, admin_user):
    history(findings=600)
    sign_in(page, live_server.url)
    page.set_viewport_size({"width": 360, "height": 844})
    page.goto(f"{live_server.url}/dashboard/")
    for name, charts in {"Bugs": 2, "Corpus health": 2, "Calibration": 4, "Feedback": 4}.items():
        page.get_by_label("Dashboard sections").get_by_text(name).click()
        page.wait_for_function(f"document.title.startsWith('{name}') && {DRAWN} === {charts}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.get_by_role("combobox", name="Period").bounding_box()["width"] > 110
    light = page.evaluate(COLOUR)
    page.evaluate("document.documentElement.classList.add('dark')")
    assert page.evaluate(COLOUR) != light
