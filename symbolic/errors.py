"""The errors that users may see."""


class InvalidInput(ValueError):
    """Something that the user gave cannot be used. The message names the place and the cause."""


class NotationError(InvalidInput):
    """A formula cannot be read. `offset` counts characters from the start of `source`."""

    def __init__(self, cause: str, source: str, offset: int) -> None:
        super().__init__(cause, source, offset)
        self.cause, self.source, self.offset = cause, source, offset

    def __str__(self) -> str:
        start = max(0, self.offset - 60)
        excerpt = "".join(c if c.isprintable() else " " for c in self.source[start : start + 100])
        pointer = " " * (self.offset - start) + "^"
        return f"column {self.offset + 1}: {self.cause}\n  {excerpt}\n  {pointer}"


class Unsupported(Exception):
    """An engine cannot handle this expression. Says nothing about whether a claim is true."""
