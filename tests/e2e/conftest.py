import pytest


@pytest.fixture(params=["github", "gitea"])
def forge(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def repository(installation, forge):
    return installation.repository_on(forge)
