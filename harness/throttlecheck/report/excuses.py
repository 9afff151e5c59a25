"""Why a file could not be checked, in a teacher's words."""

import re

_SAVE_AGAIN = (
    'Ask the pupil to open the project in Scratch, choose "File" and then "Save to your computer", '
    "and hand in that file."
)
_BY_CAUSE = {
    "limits": "This project needs more time or memory than the check allows. It may well work in "
    "Scratch. To give it longer, run the report again with --time-limit 600.",
    "machine": "This computer had trouble while checking the project. Run the report again.",
}
_BY_MESSAGE = {
    "a fault in ThrottleCheck": "The checker itself failed here. The pupil is not at fault.",
    "cannot read the file": "This file could not be opened. Check that it has finished copying.",
    "is a recording": f"This is a recording, not a Scratch project. {_SAVE_AGAIN}",
    r"\bover [\d,]+": "This project is too large for the check. It may well work in Scratch.",
    "damaged|JSON|must be|block '|target|costume|taken out of its zip|editor failed": (
        f"This file is damaged. {_SAVE_AGAIN}"
    ),
}


def excuse(message: str, cause: str = "project") -> str:
    """Takes the parts of a `Failure`."""
    if kind := re.match(r"this (is .*?, not a Scratch project)", message):
        return f"This {kind[1]}. {_SAVE_AGAIN}"
    matching = (words for pattern, words in _BY_MESSAGE.items() if re.search(pattern, message))
    return _BY_CAUSE.get(cause) or next(matching, f"It could not be checked: {message}.")
