"""The fonts in the wheel: Scratch's seven, and those that stand for a machine's own.

The engine and the browser both look in the second kind, and in no font of the real machine.
"""

from pathlib import Path

FOLDER = Path(__file__).parents[1] / "fonts"
SCRATCH_FONTS = {
    "Sans Serif": "scratch/NotoSans-Medium.ttf",
    "Serif": "scratch/SourceSerifPro-Regular.otf",
    "Handwriting": "scratch/handlee-regular.ttf",
    "Marker": "scratch/Knewave.ttf",
    "Curly": "scratch/Griffy-Regular.ttf",
    "Pixel": "scratch/Grand9K-Pixel.ttf",
    "Scratch": "scratch/Scratch.ttf",
}
STANDARD, EMOJI = "Liberation Serif", "Noto Color Emoji"
_SCRIPTS = (
    *("Thai", "Devanagari", "Bengali", "Gujarati", "Gurmukhi", "Kannada", "Malayalam", "Oriya"),
    *("Sinhala", "Tamil", "Telugu", "Khmer", "Myanmar", "Ethiopic"),
)


def _liberation(kind: str) -> tuple[str, ...]:
    styles = "Regular", "Bold", "Italic", "BoldItalic"
    return tuple(f"liberation/Liberation{kind}-{style}.ttf" for style in styles)


MACHINE_FONTS: dict[str, tuple[str, ...]] = {
    "DejaVu Sans": ("dejavu/DejaVuSans.ttf", "dejavu/DejaVuSans-Bold.ttf"),
    "Noto Sans SC": ("cjk/NotoSansSC-Regular.otf",),
    "Noto Sans KR": ("cjk/NotoSansKR-Regular.otf",),
    **{
        f"Noto Sans {each}": (f"{each.lower()}/NotoSans{each}_400Regular.ttf",) for each in _SCRIPTS
    },
    EMOJI: ("emoji/NotoColorEmoji_400Regular.ttf",),
    "DejaVu Sans Mono": ("dejavu/DejaVuSansMono.ttf", "dejavu/DejaVuSansMono-Bold.ttf"),
    "Liberation Sans": _liberation("Sans"),
    STANDARD: _liberation("Serif"),
    "Liberation Mono": _liberation("Mono"),
}
"""In the order in which they are tried for a missing letter. Each has its regular file, and then
perhaps the bold, the italic and the bold italic."""

ALIASES = {
    **dict.fromkeys(("Arial", "Helvetica", "sans-serif"), "Liberation Sans"),
    **dict.fromkeys(("Times New Roman", "Times", "serif"), STANDARD),
    **dict.fromkeys(("Courier New", "Courier"), "Liberation Mono"),
    "monospace": "DejaVu Sans Mono",
    "system-ui": "DejaVu Sans",
}
"""Liberation's letters are as wide as those of the fonts that Windows and macOS have."""


def fontconfig(cache: Path) -> str:
    """A configuration under which Chromium on Linux has just these fonts."""
    from xml.sax.saxutils import escape

    def alias(name: str, family: str) -> str:
        prefer = f"<prefer><family>{family}</family></prefer>"
        return f'<alias binding="same"><family>{name}</family>{prefer}</alias>'

    order = "".join(f"<string>{family}</string>" for family in MACHINE_FONTS)
    return f"""<fontconfig>
<dir>{escape(str(FOLDER / "machine"))}</dir>
<cachedir>{escape(str(cache))}</cachedir>
{"".join(alias(*each) for each in ALIASES.items())}
<match><edit name="family" mode="append_last" binding="strong">{order}</edit></match>
<match><edit name="hintstyle" mode="append"><const>hintslight</const></edit></match>
</fontconfig>"""
