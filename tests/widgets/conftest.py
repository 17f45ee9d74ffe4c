from tests.browser.conftest import browser, lab

__all__ = ["browser", "lab"]
