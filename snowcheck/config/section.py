from msgspec import Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the settings file. An unknown key is an error."""
