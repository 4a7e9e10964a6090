import pytest


@pytest.fixture
def me(example, imported, client_of, owner):
    imported(example, on_loopback=True)
    return client_of(owner)
