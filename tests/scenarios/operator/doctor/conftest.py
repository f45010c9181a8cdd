import pytest


@pytest.fixture(autouse=True)
def _fresh_sources(sources_as_of, clock):
    sources_as_of(clock())
