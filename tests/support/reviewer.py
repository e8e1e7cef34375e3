"""Runs the pipeline on changes made in memory, push after push, with no database."""

import pytest

from agnus.config import Endpoint, OperatorConfig, ReviewSettings
from agnus.gateway import Gateway
from reviews.core.request import History, Request
from reviews.pipeline.review import review_change
from tests.support.repository import change_between


def remark(file, line, description, severity="error", **more):
    """A finding as the model writes it."""
    return {"file": file, "line": line, "severity": severity, "description": description, **more}


class Reviewer:
    def __init__(self, model):
        self.model = model
        self.base = {}
        self.settings = {}
        self.endpoint = {}
        self.config = {}
        self.history = History()

    def review(self, files, *findings, fixed=(), **options):
        """Review a head that holds `files` over the base. None deletes a file."""
        if findings or fixed or not (self.model.respond or self.model.react):
            self.model.reply(findings, fixed=fixed)
        head = {path: text for path, text in (self.base | files).items() if text is not None}
        return self.review_change(change_between(self.base, head), **options)

    def review_change(self, change, *, with_model=True, **options):
        endpoint = Endpoint(name="test", base_url=self.model.url, model="m", **self.endpoint)
        config = OperatorConfig(**{"endpoints": [endpoint] if with_model else [], **self.config})
        request = Request(
            change=change,
            settings=ReviewSettings(**self.settings),
            gateway=Gateway(config),
            config=config,
            history=self.history,
            **options,
        )
        result, self.masked_diff = review_change(request)
        self.history = self.history.after(result)
        return result


@pytest.fixture
def reviewer(model):
    return Reviewer(model)
