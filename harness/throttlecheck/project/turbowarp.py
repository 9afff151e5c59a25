"""Reads the settings that TurboWarp keeps in a comment on the stage."""

import json
from contextlib import suppress
from typing import Any

_MARK = " // _twconfig_"
_AS_IN_SCRATCH = {
    **dict.fromkeys(("interpolation", "turbo", "hq"), False),
    **dict.fromkeys(("fencing", "miscLimits"), True),
    **{"framerate": 30, "maxClones": 300, "width": 480, "height": 360},
}


def unusual_settings(stage: dict[str, Any]) -> tuple[str, ...]:
    """Those that differ from Scratch's, each as its name and value."""
    settings: dict[str, Any] = {}
    # A comment that is damaged, or edited by hand, sets nothing in TurboWarp either.
    with suppress(AttributeError, TypeError, ValueError, RecursionError):
        for comment in stage.get("comments", {}).values():
            for line in comment.get("text", "").splitlines():
                if line.endswith(_MARK):
                    saved = json.loads(line.removesuffix(_MARK))
                    settings |= {**saved.pop("runtimeOptions", {}), **saved}
    return tuple(
        f"{name} {json.dumps(value):.20}"
        for name, value in settings.items()
        if value != _AS_IN_SCRATCH.get(name)
    )
