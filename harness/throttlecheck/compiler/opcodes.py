"""The one table of what each opcode is.

In a template, `{NAME}` is the input or field of that name and `{NAME:number}` casts it (`text` and
`boolean` too). `{NAME:cell}`, `{NAME:list}` and `{NAME:id}` resolve a variable field,
`{NAME:value}` reads it as a number, and `{NAME:message}` resolves a broadcast. `{NAME:position}`
casts only a constant that spells a number.
`{warp}` is the warp mode, and `{again}` repeats the inputs.
In `fast_code`, `{first0}` evaluates the first hole of `code` and `{again0}` reuses it. `{items}`
is the first hole as a sequence, and `{slot}` the second as an index into it, or -1 if it is none.
The names that templates use are in `engine/namespace.py`.
"""

from typing import NamedTuple

from throttlecheck.compiler.ir import Type


class Op(NamedTuple):
    code: str | None
    """None where `lower.py` or `reporters.py` builds the block's IR itself."""
    returns: Type | None = None
    """None for a stack block."""
    redraws: bool = False
    """It can ask for a redraw."""
    waits: bool = False
    """It can hold its thread up. A stack block's `code` is then a generator."""
    parks: bool = False
    """It waits on one of the editor's promises, which changes how the thread goes on."""
    polls: bool = False
    """It waits by testing again in every round, so it can end in the frame where it began."""
    loops: bool = False
    noticeable: bool = False
    pure: bool = False
    """Its inputs alone decide what it reports."""
    fast_code: str | None = None
    """A longer, faster `code`, for custom blocks."""


class Hat(NamedTuple):
    option: str | None = None
    """The field that an event must match."""
    restarts: bool = False
    test: str | None = None
    """For an edge-triggered hat, the condition that must turn true."""


def _draws(code: str) -> Op:
    return Op(code, redraws=True)


def _waits(code: str | None, redraws: bool = False) -> Op:
    return Op(code, waits=True, redraws=redraws)


def _parks(code: str, redraws: bool = False) -> Op:
    return Op(code, waits=True, parks=True, redraws=redraws)


def _number(code: str | None) -> Op:
    return Op(code, Type.NUMBER)


def _maybe_nan(code: str | None) -> Op:
    return Op(code, Type.NUMBER_OR_NAN)


def _boolean(code: str | None) -> Op:
    return Op(code, Type.BOOLEAN)


def _text(code: str) -> Op:
    return Op(code, Type.TEXT)


def _any(code: str | None) -> Op:
    return Op(code, Type.ANY)


def _question(code: str) -> Op:
    return Op(code, Type.BOOLEAN, noticeable=True)


_NOTHING = Op("None")
_UNDEFINED = _any("None")
_FALSE, _ZERO = _boolean("False"), _number("0.0")
_ALONG_AN_AXIS = _any("(0.0 if {DIRECTION} in ('x', 'y', 'z') else None)")
_SENDS = _parks("hardware.send(thread)")
_LOOP = Op(None, loops=True)
_BEATS = "waits.beats(thread, {warp}, {again}, {BEATS:number}, %s)"

OPS: dict[str, Op] = {
    "motion_movesteps": _draws("motion.move(target, {STEPS:number})"),
    "motion_gotoxy": _draws("target.move_to({X:number}, {Y:number})"),
    "motion_goto": _draws("motion.go_to(target, {TO})"),
    "motion_turnright": _draws("target.point(target.direction + {DEGREES:number})"),
    "motion_turnleft": _draws("target.point(target.direction - {DEGREES:number})"),
    "motion_pointindirection": _draws("target.point({DIRECTION:number})"),
    "motion_pointtowards": _draws("motion.point_towards(target, {TOWARDS})"),
    "motion_glidesecstoxy": _waits(
        "motion.glide(thread, {warp}, {again}, {SECS:number}, {X:number}, {Y:number})", True
    ),
    "motion_glideto": _waits(None, True),
    "motion_ifonedgebounce": _draws("motion.bounce(target)"),
    "motion_setrotationstyle": _draws("target.set_rotation_style({STYLE})"),
    "motion_changexby": _draws("target.move_to(target.x + {DX:number}, target.y)"),
    "motion_setx": _draws("target.move_to({X:number}, target.y)"),
    "motion_changeyby": _draws("target.move_to(target.x, target.y + {DY:number})"),
    "motion_sety": _draws("target.move_to(target.x, {Y:number})"),
    "motion_xposition": _maybe_nan("motion.reported(target.x)"),
    "motion_yposition": _maybe_nan("motion.reported(target.y)"),
    "motion_direction": _number("target.direction"),
    "motion_scroll_right": _NOTHING,
    "motion_scroll_up": _NOTHING,
    "motion_align_scene": _NOTHING,
    "motion_xscroll": _UNDEFINED,
    "motion_yscroll": _UNDEFINED,
    "looks_say": _draws("bubbles.say(target, 'say', {MESSAGE})"),
    "looks_think": _draws("bubbles.say(target, 'think', {MESSAGE})"),
    "looks_sayforsecs": _parks("bubbles.say_for(thread, 'say', {MESSAGE}, {SECS})", True),
    "looks_thinkforsecs": _parks("bubbles.say_for(thread, 'think', {MESSAGE}, {SECS})", True),
    "looks_show": _draws("looks.set_visible(target, True)"),
    "looks_hide": Op("looks.set_visible(target, False)"),
    "looks_switchcostumeto": _draws("looks.switch_costume(target, {COSTUME})"),
    "looks_nextcostume": _draws("target.wear(target.costume + 1)"),
    "looks_switchbackdropto": _draws("looks.switch_backdrop(stage, {BACKDROP})"),
    "looks_switchbackdroptoandwait": _waits(
        "waits.for_backdrop_scripts("
        "thread, {warp}, {again}, looks.switch_backdrop(stage, {BACKDROP}))",
        True,
    ),
    "looks_nextbackdrop": _draws("looks.switch_backdrop(stage, stage.costume + 2.0)"),
    "looks_changeeffectby": _draws(
        "looks.adjust_effect(target, {EFFECT:text}, {CHANGE:number}, True)"
    ),
    "looks_seteffectto": _draws(
        "looks.adjust_effect(target, {EFFECT:text}, {VALUE:number}, False)"
    ),
    "looks_cleargraphiceffects": _draws("target.clear_effects()"),
    "looks_changesizeby": _draws("target.resize(target.size + {CHANGE:number})"),
    "looks_setsizeto": _draws("target.resize({SIZE:number})"),
    "looks_gotofrontback": Op(
        "runtime.layers.shift(target, INFINITY if {FRONT_BACK} == 'front' else -INFINITY)"
    ),
    "looks_goforwardbackwardlayers": Op(
        "runtime.layers.shift("
        "target, (1 if {FORWARD_BACKWARD} == 'forward' else -1) * {NUM:number})"
    ),
    "looks_size": _maybe_nan("js_round(target.size)"),
    "looks_costumenumbername": _any("looks.costume_report(target, {NUMBER_NAME})"),
    "looks_backdropnumbername": _any("looks.costume_report(stage, {NUMBER_NAME})"),
    "looks_hideallsprites": _NOTHING,
    "looks_changestretchby": _NOTHING,
    "looks_setstretchto": _NOTHING,
    "sound_play": Op("sounds.play(target, {SOUND_MENU})"),
    "sound_playuntildone": _parks("sounds.play_until_done(thread, {SOUND_MENU})"),
    "sound_stopallsounds": Op("sounds.stop_all(runtime.targets)"),
    "sound_seteffectto": _parks(
        "sounds.adjust_effect(thread, {EFFECT:text}, {VALUE:number}, False)"
    ),
    "sound_changeeffectby": _parks(
        "sounds.adjust_effect(thread, {EFFECT:text}, {VALUE:number}, True)"
    ),
    "sound_cleareffects": Op("sounds.clear_effects(target)"),
    "sound_setvolumeto": _parks("sounds.set_volume(thread, {VOLUME:number})"),
    "sound_changevolumeby": _parks("sounds.set_volume(thread, {VOLUME:number} + target.volume)"),
    "sound_volume": _number("target.volume"),
    "event_broadcast": Op("control.broadcast(target, {BROADCAST_INPUT:message})"),
    "event_broadcastandwait": Op(
        "waits.for_threads("
        "thread, {warp}, {again}, control.broadcast(target, {BROADCAST_INPUT:message}))",
        waits=True,
        polls=True,
    ),
    "control_forever": _LOOP,
    "control_repeat": _LOOP,
    "control_repeat_until": _LOOP,
    "control_while": _LOOP,
    "control_for_each": _LOOP,
    "control_if": Op(None),
    "control_if_else": Op(None),
    "control_all_at_once": Op(None),
    "control_stop": Op(None),
    "control_wait": _waits("waits.seconds(thread, {warp}, {again}, {DURATION:number})", True),
    "control_wait_until": Op(None, waits=True, polls=True),
    "control_create_clone_of": _draws("control.create_clone(target, {CLONE_OPTION:text})"),
    "control_delete_this_clone": _draws("control.delete_clone(thread)"),
    "control_get_counter": _number("runtime.counter"),
    "control_incr_counter": Op("runtime.counter += 1.0"),
    "control_clear_counter": Op("runtime.counter = 0.0"),
    "sensing_touchingobject": _question("senses.touching(target, {TOUCHINGOBJECTMENU})"),
    "sensing_touchingcolor": _question("senses.touching_color(target, {COLOR})"),
    "sensing_coloristouchingcolor": _question(
        "senses.color_touching_color(target, {COLOR}, {COLOR2})"
    ),
    "sensing_distanceto": _maybe_nan("senses.distance(target, {DISTANCETOMENU})"),
    "sensing_timer": _number("clock.timer()"),
    "sensing_resettimer": Op("clock.reset_timer()"),
    "sensing_of": _any("senses.property_of(target, {PROPERTY}, {OBJECT})"),
    "sensing_mousex": _number("mouse.x"),
    "sensing_mousey": _number("mouse.y"),
    "sensing_mousedown": _boolean("mouse.is_down"),
    "sensing_setdragmode": Op("target.draggable = {DRAG_MODE} == 'draggable' and target != stage"),
    "sensing_keypressed": _boolean("keyboard.is_down({KEY_OPTION})"),
    "sensing_current": Op("clock.current({CURRENTMENU:text})", Type.NUMBER, noticeable=True),
    "sensing_dayssince2000": Op("clock.days_since_2000()", Type.NUMBER, noticeable=True),
    "sensing_loudness": _number("runtime.loudness"),
    "sensing_loud": _boolean("(runtime.loudness > 10.0)"),
    "sensing_askandwait": _parks("runtime.questions.ask(thread, {QUESTION:text})", True),
    "sensing_answer": _text("runtime.questions.answer"),
    "sensing_username": _text("''"),
    "sensing_userid": _UNDEFINED,
    "sensing_online": _any("(runtime.project.behaviour.knows_if_online or None)"),
    "operator_add": _maybe_nan(None),
    "operator_subtract": _maybe_nan(None),
    "operator_multiply": _maybe_nan(None),
    "operator_divide": _maybe_nan(None),
    "operator_lt": _boolean(None),
    "operator_equals": _boolean(None),
    "operator_gt": _boolean(None),
    "operator_and": _boolean(None),
    "operator_or": _boolean(None),
    "operator_not": _boolean("(not {OPERAND:boolean})"),
    "operator_random": Op(
        "operators.random(chance, {FROM}, {TO})", Type.NUMBER_OR_NAN, noticeable=True
    ),
    "operator_join": Op(
        "operators.join({STRING1:text}, {STRING2:text})",
        Type.TEXT,
        fast_code="({temp} if len({temp} := {first0} + {first1}) < 9999 "
        "else operators.join({temp}, ''))",
    ),
    "operator_letter_of": Op(
        "operators.letter({STRING:text}, {LETTER:position})",
        Type.TEXT,
        pure=True,
        fast_code="({items}[{same_slot}] if {slot} >= 0 else operators.letter({items}, {again1}))",
    ),
    "operator_length": _number("float(len({STRING:text}))"),
    "operator_contains": _boolean("(lower({STRING1:text}).find(lower({STRING2:text})) >= 0)"),
    "operator_mod": Op(
        "operators.modulo({NUM1:number}, {NUM2:number})",
        Type.NUMBER_OR_NAN,
        pure=True,
        fast_code="({again0} % {again1} if ({first0} > 0.0) & ({first1} > 0.0) "
        "else operators.modulo({again0}, {again1}))",
    ),
    "operator_round": _number("js_round({NUM:number})"),
    "operator_mathop": _maybe_nan(None),
    "data_variable": _any(None),
    "data_setvariableto": Op("{VARIABLE:cell} = {VALUE}"),
    "data_changevariableby": Op("{VARIABLE:cell} = {VARIABLE:value} + {VALUE:number}"),
    "data_showvariable": Op("runtime.monitors.set_visible({VARIABLE:id}, True)"),
    "data_hidevariable": Op("runtime.monitors.set_visible({VARIABLE:id}, False)"),
    "data_showlist": Op("runtime.monitors.set_visible({LIST:id}, True)"),
    "data_hidelist": Op("runtime.monitors.set_visible({LIST:id}, False)"),
    "data_listcontents": _text("lists.contents({LIST:list})"),
    "data_addtolist": Op(
        "lists.add({LIST:list}, {ITEM})",
        fast_code="{items}.append({first1})\nif len({items}) > MOST_ITEMS: {items}.pop()",
    ),
    "data_deleteoflist": Op("lists.delete(chance, {LIST:list}, {INDEX:position})"),
    "data_deletealloflist": Op("{LIST:list}.clear()"),
    "data_insertatlist": Op("lists.insert(chance, {LIST:list}, {INDEX:position}, {ITEM})"),
    "data_replaceitemoflist": Op(
        "lists.replace(chance, {LIST:list}, {INDEX:position}, {ITEM})",
        fast_code="if {slot} >= 0: {items}[{same_slot}] = {first2}\n"
        "else: lists.replace(chance, {items}, {again1}, {first2})",
    ),
    "data_itemoflist": Op(
        "lists.item(chance, {LIST:list}, {INDEX:position})",
        Type.ANY,
        fast_code="({items}[{same_slot}] if {slot} >= 0 "
        "else lists.item(chance, {items}, {again1}))",
    ),
    "data_itemnumoflist": _number("lists.position_of({LIST:list}, {ITEM})"),
    "data_lengthoflist": _number("float(len({LIST:list}))"),
    "data_listcontainsitem": _boolean("(lists.position_of({LIST:list}, {ITEM}) > 0.0)"),
    "procedures_call": Op(None),
    "argument_reporter_string_number": _any(None),
    "argument_reporter_boolean": _any(None),
    "pen_clear": _draws("pen.clear(target)"),
    "pen_stamp": _draws("pen.stamp(target)"),
    "pen_penDown": _draws("pen.down(target)"),
    "pen_penUp": Op("pen.up(target)"),
    "pen_setPenColorToColor": Op("target.pen.set_color({COLOR})"),
    "pen_changePenColorParamBy": Op("target.pen.adjust({COLOR_PARAM}, {VALUE:number}, True)"),
    "pen_setPenColorParamTo": Op("target.pen.adjust({COLOR_PARAM}, {VALUE:number}, False)"),
    "pen_changePenSizeBy": Op("target.pen.set_size(target.pen.diameter + {SIZE:number})"),
    "pen_setPenSizeTo": Op("target.pen.set_size({SIZE:number})"),
    "pen_setPenShadeToNumber": Op("target.pen.set_shade({SHADE:number})"),
    "pen_changePenShadeBy": Op("target.pen.set_shade(target.pen.shade + {SHADE:number})"),
    "pen_setPenHueToNumber": Op("target.pen.adjust_hue({HUE:number}, False)"),
    "pen_changePenHueBy": Op("target.pen.adjust_hue({HUE:number}, True)"),
    "music_playDrumForBeats": _waits(_BEATS % False),
    "music_midiPlayDrumForBeats": _waits(_BEATS % False),
    "music_restForBeats": _waits(_BEATS % False),
    "music_playNoteForBeats": _waits(_BEATS % True),
    "music_setInstrument": _NOTHING,
    "music_midiSetInstrument": _NOTHING,
    "music_setTempo": Op("runtime.tempo = clamp({TEMPO:number}, 20.0, 500.0)"),
    "music_changeTempo": Op("runtime.tempo = clamp({TEMPO:number} + runtime.tempo, 20.0, 500.0)"),
    "music_getTempo": _number("runtime.tempo"),
    "text2speech_speakAndWait": _parks("sounds.speak(thread, {WORDS:text})"),
    "text2speech_setVoice": _NOTHING,
    "text2speech_setLanguage": _NOTHING,
    "translate_getTranslate": Op(None, Type.ANY, waits=True, noticeable=True),
    "translate_getViewerLanguage": _text("'English'"),
    "videoSensing_videoOn": _number("(-1.0)"),
    "videoSensing_videoToggle": _NOTHING,
    "videoSensing_setVideoTransparency": _NOTHING,
    # There is no camera, and no device is connected.
    "faceSensing_goToPart": _NOTHING,
    "faceSensing_pointInFaceTiltDirection": _NOTHING,
    "faceSensing_setSizeToFaceSize": _NOTHING,
    "faceSensing_faceIsDetected": _FALSE,
    "faceSensing_faceTilt": _number("90.0"),
    "faceSensing_faceSize": _number("100.0"),
    "microbit_displaySymbol": _SENDS,
    "microbit_displayClear": _SENDS,
    "microbit_displayText": _parks("hardware.scroll(thread, {TEXT:text})"),
    "microbit_isButtonPressed": _FALSE,
    "microbit_isTilted": _FALSE,
    "microbit_getTiltAngle": _any("hardware.tilt({DIRECTION}, 'front', 'back', 'left', 'right')"),
    "ev3_motorTurnClockwise": _parks("hardware.turn(thread, {TIME:number})"),
    "ev3_motorTurnCounterClockwise": _parks("hardware.turn(thread, {TIME:number})"),
    "ev3_motorSetPower": _NOTHING,
    "ev3_beep": _parks("hardware.beep(thread, {TIME:number})"),
    "ev3_getMotorPosition": _any("(0.0 if {PORT:number} in (0, 1, 2, 3) else None)"),
    "ev3_buttonPressed": _any("(False if {PORT:number} in (0, 1, 2, 3) else None)"),
    "ev3_getDistance": _ZERO,
    "ev3_getBrightness": _ZERO,
    "boost_motorOnFor": _parks("hardware.turn(thread, {DURATION:number})"),
    "boost_motorOnForRotation": _parks("waits.until_next_frame(thread)"),
    "boost_motorOn": _SENDS,
    "boost_motorOff": _SENDS,
    "boost_setMotorPower": _SENDS,
    "boost_setMotorDirection": _SENDS,
    "boost_setLightHue": _SENDS,
    "boost_getMotorPosition": _any(
        "(0.0 if {MOTOR_REPORTER_ID} in ('A', 'B', 'C', 'D') else False)"
    ),
    "boost_seeingColor": _boolean("({COLOR} == 'none')"),
    "boost_getTiltAngle": _any("hardware.tilt({TILT_DIRECTION}, 'up', 'down', 'right', 'left')"),
    "wedo2_motorOnFor": _parks("hardware.turn(thread, {DURATION:number})"),
    "wedo2_motorOn": _SENDS,
    "wedo2_motorOff": _SENDS,
    "wedo2_startMotorPower": _SENDS,
    "wedo2_setMotorDirection": _SENDS,
    "wedo2_setLightHue": _SENDS,
    "wedo2_playNoteFor": _parks("hardware.beep(thread, {DURATION:number})"),
    "wedo2_getDistance": _ZERO,
    "wedo2_isTilted": _FALSE,
    "wedo2_getTiltAngle": _any("hardware.tilt({TILT_DIRECTION}, 'up', 'down', 'left', 'right')"),
    "gdxfor_getForce": _ZERO,
    "gdxfor_getTilt": _ZERO,
    "gdxfor_isTilted": _FALSE,
    "gdxfor_isFreeFalling": _FALSE,
    "gdxfor_getSpinSpeed": _ALONG_AN_AXIS,
    "gdxfor_getAcceleration": _ALONG_AN_AXIS,
}

MATH_FUNCTIONS: dict[str, Op] = {
    "abs": _number("abs({NUM:number})"),
    "floor": _number("floor({NUM:number})"),
    "ceiling": _number("ceil({NUM:number})"),
    "sqrt": _maybe_nan("operators.sqrt({NUM:number})"),
    # These may be on the tape, so each evaluation counts.
    **{
        name: Op(template, Type.NUMBER_OR_NAN, noticeable=True)
        for name, template in {
            "sin": "operators.sin(maths, {NUM:number})",
            "cos": "operators.cos(maths, {NUM:number})",
            "tan": "operators.tan(maths, {NUM:number})",
            "asin": "(maths.asin({NUM:number}) * 180.0 / PI)",
            "acos": "(maths.acos({NUM:number}) * 180.0 / PI)",
            "atan": "(maths.atan({NUM:number}) * 180.0 / PI)",
            "ln": "maths.log({NUM:number})",
            "log": "(maths.log({NUM:number}) / LN10)",
            "e ^": "maths.exp({NUM:number})",
            "10 ^": "maths.pow(10.0, {NUM:number})",
        }.items()
    },
}
"""The menu of `operator_mathop`."""

HATS: dict[str, Hat] = {
    "event_whenflagclicked": Hat(restarts=True),
    "event_whenkeypressed": Hat("KEY_OPTION"),
    "event_whenthisspriteclicked": Hat(restarts=True),
    "event_whenstageclicked": Hat(restarts=True),
    "event_whenbackdropswitchesto": Hat("BACKDROP", restarts=True),
    "event_whenbroadcastreceived": Hat("BROADCAST_OPTION", restarts=True),
    "control_start_as_clone": Hat(),
    # The editor tests these in this order.
    "event_whentouchingobject": Hat(test="senses.touching(target, {TOUCHINGOBJECTMENU})"),
    "event_whengreaterthan": Hat(
        test="senses.exceeds(target, {WHENGREATERTHANMENU:text}, {VALUE:number})"
    ),
    "videoSensing_whenMotionGreaterThan": Hat(test="js_number({REFERENCE}) < -1.0"),
    "makeymakey_whenMakeyKeyPressed": Hat(test="runtime.makey.key_is_down({KEY})"),
    "makeymakey_whenCodePressed": Hat(test="runtime.makey.sequence_completed({SEQUENCE:text})"),
    "ev3_whenDistanceLessThan": Hat(test="{DISTANCE:number} > 0.0"),
    "ev3_whenBrightnessLessThan": Hat(test="{DISTANCE:number} > 0.0"),
    "boost_whenColor": Hat(test="{COLOR} == 'none'"),
    "wedo2_whenDistance": Hat(test="hardware.distance_is({OP}, {REFERENCE:number})"),
    # These never start, but testing them costs a frame a round.
    **dict.fromkeys(
        (
            *("faceSensing_whenTilted", "faceSensing_whenSpriteTouchesPart"),
            *("faceSensing_whenFaceDetected", "microbit_whenButtonPressed"),
            *("microbit_whenGesture", "microbit_whenTilted", "microbit_whenPinConnected"),
            *("ev3_whenButtonPressed", "boost_whenTilted", "wedo2_whenTilted"),
            *("gdxfor_whenGesture", "gdxfor_whenForcePushedOrPulled", "gdxfor_whenTilted"),
        ),
        Hat(test="False"),
    ),
}

CLICK_HATS = ("event_whenthisspriteclicked", "event_whenstageclicked")

WRITES: dict[str, tuple[str, ...]] = {
    "variable": ("data_setvariableto", "data_changevariableby", "control_for_each"),
    "list": (
        *("data_addtolist", "data_deleteoflist", "data_deletealloflist", "data_insertatlist"),
        "data_replaceitemoflist",
    ),
    "position": (
        *("motion_movesteps", "motion_gotoxy", "motion_goto", "motion_glidesecstoxy"),
        *("motion_glideto", "motion_changexby", "motion_setx", "motion_changeyby", "motion_sety"),
        "motion_ifonedgebounce",
    ),
    "direction": (
        *("motion_turnright", "motion_turnleft", "motion_pointindirection"),
        *("motion_pointtowards", "motion_ifonedgebounce"),
    ),
    "size": ("looks_changesizeby", "looks_setsizeto"),
    "costume": ("looks_switchcostumeto", "looks_nextcostume"),
    "backdrop": ("looks_switchbackdropto", "looks_switchbackdroptoandwait", "looks_nextbackdrop"),
    "visibility": ("looks_show", "looks_hide"),
    "clones": ("control_create_clone_of", "control_delete_this_clone"),
}
"""The blocks that write each kind of state."""

DEFINITION = "procedures_definition"
PROTOTYPE = "procedures_prototype"
