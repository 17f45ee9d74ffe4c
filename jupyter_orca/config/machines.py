"""Recipes for short-lived machines."""

from jupyter_orca.config.sections import SharedSection


class MachineRecipe(SharedSection, frozen=True):
    pass
