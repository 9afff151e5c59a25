"""The blocks that Whisker's VM runs otherwise than the editor, since it counts steps and not time.

The templates are as in `opcodes.py`. `runtime.steps` is in `engine/steps.py`.
"""

from throttlecheck.compiler.opcodes import OPS, Op

_TIMED = "runtime.steps.%s(thread, {warp}, {again}, %s)"
_CODES = {
    "control_wait": _TIMED % ("wait", "{DURATION:number}"),
    "looks_sayforsecs": _TIMED % ("say_for", "'say', {MESSAGE}, {SECS:number}"),
    "looks_thinkforsecs": _TIMED % ("say_for", "'think', {MESSAGE}, {SECS:number}"),
    "motion_glidesecstoxy": _TIMED % ("glide", "{SECS:number}, {X:number}, {Y:number}"),
    "motion_glideto": _TIMED % ("glide_to", "{SECS:number}, {TO}"),
    "sound_playuntildone": _TIMED % ("play", "{SOUND_MENU}"),
}

STEPPED_OPS: dict[str, Op] = {
    **{opcode: OPS[opcode]._replace(code=code) for opcode, code in _CODES.items()},
    # It loses the threads that it started, so it waits for none.
    "looks_switchbackdroptoandwait": OPS["looks_switchbackdropto"],
}

WATCHED_OPS: dict[str, Op] = {
    "data_deletealloflist": Op("runtime.empty({LIST:list})"),
    "pen_penUp": Op(f"target.pen_is_cut = False\n{OPS['pen_penUp'].code}"),
}
"""These do the same, and keep the notes of `engine/watched.py`."""
