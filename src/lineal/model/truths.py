"""The words by which people write yes and no in settings."""

YES = ("true", "yes", "on", "y", "1")
TRUTHS = dict.fromkeys(YES, True) | dict.fromkeys(("false", "no", "off", "n", "0"), False)


def is_yes(value: object) -> bool:
    return str(value).lower() in YES
