"""The two kinds of section in a configuration file."""

import msgspec

# For the reference. All values are read as text, so that YAML makes nothing else of them.
NUMBER = "number"


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SharedSection(msgspec.Struct, frozen=True, rename="camel"):
    """The Orca desktop app reads these too, so a key that we don't know may be no mistake."""
