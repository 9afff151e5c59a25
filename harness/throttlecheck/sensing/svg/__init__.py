"""Vector costumes: read as Scratch reads them, and handed to Skia as Chromium hands them.

Only `document.py` is needed for a costume's size, and it does not import Skia.
No code here opens a file or a URL that an SVG names.
"""

from typing import TYPE_CHECKING

from throttlecheck.errors import SetupError

if TYPE_CHECKING:
    from throttlecheck.sensing.svg.drawing import Drawing


def load_drawing() -> type[Drawing]:
    try:
        from throttlecheck.sensing.svg.drawing import Drawing
    except ImportError as error:
        from throttlecheck.system.cures import cure_for

        raise SetupError(
            f"Skia, which draws vector costumes, cannot load ({error}); {cure_for('skia')}"
        ) from error
    return Drawing
