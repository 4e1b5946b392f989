"""A measurement that could not be made. It is shown in its table, and the benchmark goes on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

MISSING = "missing"


class MeasurementError(Exception):
    def __init__(self, detail: str, label: str = "failed") -> None:
        super().__init__(detail)
        self.label = label


@dataclass(frozen=True)
class Failure:
    label: str  # A word or two, for a table's cell.
    detail: str


def attempt(measure: Callable[[], T]) -> T | Failure:
    try:
        return measure()
    except MeasurementError as error:
        return Failure(error.label, str(error))
