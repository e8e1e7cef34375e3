"""A number with its noun."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 rule`, `2,000 rules`. Give `plural` where it is not the noun with an s."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
