"""What a section hands back: Markdown tables, and the raw figures behind them."""

from dataclasses import dataclass, field

from harness.estimates import Estimate
from harness.failures import Failure

MEGABYTE = 1_000_000
NOT_MEASURED = "not measured"
NO_TARGET = ("none", "")


@dataclass
class Table:
    caption: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_failed: bool = False

    def add(self, *cells: str) -> None:
        self.rows.append([*cells, *[""] * (len(self.columns) - len(cells))])

    def note_failure(self, subject: str, failure: Failure) -> None:
        note = f"{subject}: {failure.detail}"
        if note not in self.notes:
            self.notes.append(note)

    def add_failure(self, subject: str, failure: Failure) -> None:
        gap = [""] * (len(self.columns) - 3)
        self.add(subject, failure.label, *gap, NOT_MEASURED)
        self.note_failure(subject, failure)
        self.has_failed = True

    def markdown(self) -> str:
        widths = [max(3, *map(len, cells)) for cells in zip(self.columns, *self.rows, strict=True)]
        grid = [self.columns, ["-" * width for width in widths], *self.rows]
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in grid]
        notes = [f"- {note}" for note in self.notes]
        return "\n\n".join(filter(None, [self.caption, "\n".join(lines), "\n".join(notes)]))


@dataclass(frozen=True)
class Findings:
    tables: list[Table]
    raw: object

    @property
    def has_failed(self) -> bool:
        """Whether a measurement of profpython failed. A peer's failure is only a result."""
        return any(table.has_failed for table in self.tables)


def yes_or_no(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def verdict(value: float | Estimate, limit: float) -> str:
    """Whether a value is at most its limit, and whether its interval leaves that in doubt."""
    if not isinstance(value, Estimate):
        return yes_or_no(value <= limit)
    doubt = ", within noise" if value.low <= limit < value.high else ""
    return yes_or_no(value.middle <= limit) + doubt
