from io import StringIO

import pytest
from django.core.management import call_command


def test_the_schema_is_valid_with_no_warnings():
    schema = StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=schema)
    assert "/api/v1/reviews/{id}" in schema.getvalue()


@pytest.mark.slow
def test_the_docs_render_with_no_other_host(live_server, page):
    page.goto(f"{live_server}/api/docs")
    page.get_by_text("/api/v1/reviews/{id}").click()
    page.get_by_text("One review, with its findings and its receipt.").wait_for()
    assert "Could not resolve" not in page.inner_text("body")
