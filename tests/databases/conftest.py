import os
import socket

import pytest

from support.databases import new_postgres


@pytest.fixture
def closed_port():
    """A port of 127.0.0.1 that the test holds, and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def postgres(monkeypatch):
    if not (server := os.environ.get("CGTKG_TEST_POSTGRES")):
        pytest.skip("CGTKG_TEST_POSTGRES names no PostgreSQL server; .ci/postgres starts one")
    monkeypatch.delenv("PGPASSWORD", raising=False)
    with new_postgres(server) as database:
        yield database
