import pytest

from tests.terminals.programs import Host


@pytest.fixture
def host(tmp_path):
    client = Host(tmp_path / "terminal-home", tmp_path)
    yield client
    log = client.home / "host.log"
    client.close()
    client.shutdown()
    assert not log.exists() or log.read_text() == ""
