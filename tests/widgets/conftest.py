from tests.browser.conftest import chromium, lab

__all__ = ["chromium", "lab"]
