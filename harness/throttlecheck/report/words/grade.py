"""The words of `grade`."""

from throttlecheck.computers import SLOW
from throttlecheck.report.words.check import change_words
from throttlecheck.report.words.terminal import Row

GRADE_MARKS = {
    "pass": ".",
    "partial": "P",
    "fail": "F",
    "rate-sensitive": "R",
    "skip": "s",
    "error": "E",
    "unsupported": "U",
}


def total_words(row: Row) -> str:
    """With the marks that a person has yet to settle."""
    unsettled = f" +{row['unsettled']}?" if row["unsettled"] else ""
    return f"{row['marks']} of {row['out_of']}{unsettled}"


def grade_words(rule: Row) -> str:
    def verdict(outcome: str, message: str) -> str:
        return f"{outcome} ({message})" if message else outcome

    saved, witness = verdict(rule["as_saved"], rule["message"]), rule["witness"]
    if rule["outcome"] == "unsupported":
        return f"unsupported. With its unknown blocks doing nothing, {saved}"
    if not witness:
        return saved
    where = "on a slow computer" if witness["knob"] == SLOW else f"under {witness['knob']}"
    where += f" at {witness['rounds']} rounds" if "rounds" in witness else ""
    turned = f"{where}, {verdict(witness['outcome'], witness['message'])}"
    places = (f" In frame {witness['frame']}, {change_words(each)}." for each in witness["first"])
    return f"rate-sensitive. As saved, {saved}; {turned}.{next(places, '')}"
