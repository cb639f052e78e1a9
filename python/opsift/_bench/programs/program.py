"""How a whole program is written down."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar


class Program(ABC):
    """Its constructor makes the inputs. Only `turn` is timed, and only it runs under the plug-in.

    A turn should take stock a second or less.
    """

    name: ClassVar[str]  # one word, for the command line
    description: ClassVar[str]
    # The aim for stock's time over opsift's.
    target: ClassVar[float | None]
    # The modules that it needs beyond PyTorch and NumPy.
    libraries: ClassVar[tuple[str, ...]] = ()
    # On several threads, stock adds floats in an order that varies.
    tolerance: ClassVar[float] = 0.0

    def reset(self) -> None:  # noqa: B027
        """Comes before each turn."""

    @abstractmethod
    def turn(self) -> Any:
        """Does the program's work once, and returns tensors or arrays."""

    def comparable(self, result: Any) -> Any:
        """What must be the same in the first turn's result, however ties were broken."""
        return result
