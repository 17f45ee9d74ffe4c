"""Results as text."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.client.page import Page

LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {}
