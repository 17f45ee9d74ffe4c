import os

import pytest

from jupyter_orca.integrations.services.directory import Services


@pytest.fixture
def services(home, forges):
    """The services as a caller with these further variables reaches them."""
    return lambda **env: Services(home, os.environ | env)
