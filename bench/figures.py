"""Measured figures, their targets, and the table that shows them."""

from dataclasses import dataclass

MIB = 2**20


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        too_high = self.at_most is not None and self.value > self.at_most
        return too_low or too_high


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(part: str, figure: Figure) -> list[str]:
    bounds = [("at least", figure.at_least), ("at most", figure.at_most)]
    target = ", ".join(f"{words} {number(bound)}" for words, bound in bounds if bound is not None)
    verdict = "MISSED" if figure.missed else "met" if target else ""
    return [part, figure.name, f"{number(figure.value)} {figure.unit}", target, verdict]


def table(parts: dict[str, list[Figure]]) -> str:
    """Markdown, aligned so that it also reads well in a terminal."""
    rows = [["part", "figure", "measured", "target", ""]]
    rows += [row(part, figure) for part, figures in parts.items() for figure in figures]
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in rows)
