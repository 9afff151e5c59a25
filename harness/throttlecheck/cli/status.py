"""Exit statuses."""

NOTHING_FOUND, FOUND, UNUSABLE, HOOKS_DO_NOT_FIT = range(4)


def exit_status(unusable: object, found: object) -> int:
    return UNUSABLE if unusable else FOUND if found else NOTHING_FOUND
