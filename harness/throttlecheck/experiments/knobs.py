"""Knobs change one setting before the flag, and never the blocks."""

from collections.abc import Callable
from dataclasses import replace

from throttlecheck.computers import computer_named
from throttlecheck.project.model import Project
from throttlecheck.settings import Settings
from throttlecheck.system.plugins import built_in_or_imported

type Knob = Callable[[Project, Settings], Settings]
"""The sprites that a knob hides or mutes are left out of the comparison."""

_DRAWING = ("motion_", "looks_", "pen_")


def drawing_sprites(project: Project) -> frozenset[str]:
    """Saved visible, and holding any motion, looks or pen block, even a loose one."""
    return frozenset(
        sprite.name
        for sprite in project.sprites[1:]
        if sprite.visible
        and any(block.opcode.startswith(_DRAWING) for block in sprite.blocks.values())
    )


def hidden(project: Project, settings: Settings) -> Settings:
    return replace(settings, hidden=settings.hidden | drawing_sprites(project))


def muted(project: Project, settings: Settings) -> Settings:
    return replace(settings, muted=settings.muted | drawing_sprites(project))


def budget(project: Project, settings: Settings) -> Settings:
    """A machine four times as fast."""
    if settings.computer:
        return replace(settings, computer_speed=4 * settings.computer_speed)
    return replace(settings, rounds=4 * (settings.rounds + 1) - 1)


def on_computer(name: str, settings: Settings) -> Settings:
    return replace(settings, computer=computer_named(name), computer_speed=1)


def no_gate(project: Project, settings: Settings) -> Settings:
    return replace(settings, gate=False)


def paced(project: Project, settings: Settings) -> Settings:
    return settings.with_rounds(1)


def order(project: Project, settings: Settings) -> Settings:
    """Stands for many runs, which `checking/orders.py` chooses."""
    return settings


KNOBS: dict[str, Knob] = {
    "hidden": hidden,
    "muted": muted,
    "budget": budget,
    "no-gate": no_gate,
    "paced": paced,
}
"""The default ones."""
SENSITIVE = ("rate-sensitive", "order-sensitive")
"""The verdicts of a knob that changed the end."""


def knob_named(name: str) -> Knob:
    return built_in_or_imported("knob", name, KNOBS | {"order": order})


def chosen_sprites(reference: Settings, turned: Settings) -> frozenset[str]:
    return (turned.hidden - reference.hidden) | (turned.muted - reference.muted)
