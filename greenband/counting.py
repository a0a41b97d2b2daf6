"""Counts in messages."""


def counted(count: float, noun: str, plural: str = "") -> str:
    """`1 light`, or `1,200 lights`."""
    return f"{count:,.10g} {noun if count == 1 else plural or f'{noun}s'}"
