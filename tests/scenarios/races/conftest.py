import pytest


@pytest.fixture
def limits():
    """A test overrides it by parametrizing."""
    return {}


@pytest.fixture
async def here(program, limits):
    program.limits |= limits
    async with program.assistant() as assistant:
        yield assistant


@pytest.fixture
async def there(program, here):
    async with program.assistant() as assistant:
        yield assistant
