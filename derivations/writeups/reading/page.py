"""Putting a `Document` together, piece by piece."""

import re

from derivations.writeups.reading.document import Document, Origin, Source
from derivations.writeups.reading.regions import Landmark, nested_regions
from symbolic.errors import InvalidInput

MAX_CHARACTERS = 20_000_000
_ENDS_IN_COMMAND = re.compile(r"(?<!\\)\\[A-Za-z]+\Z")


class Page:
    def __init__(self) -> None:
        self.document, self.length = Document(), 0
        self.landmarks: list[Landmark] = []
        self._parts: list[str] = []

    def write(self, text: str, source: Source, offset: int, macro_width: int = 0) -> None:
        """`text` is what `source` has from `offset`, or else comes from the macro used there."""
        if not text:
            return
        origins = self.document.origins
        goes_on = False
        if origins:
            at, last_source, last_offset, last_width = origins[-1]
            reached = last_offset if macro_width else last_offset + self.length - at
            goes_on = reached == offset and last_source is source and last_width == macro_width
        if (macro_width or not goes_on) and self._parts and text[0].isalpha():
            last = self._parts[-1]
            if last[-1].isalpha() and _ENDS_IN_COMMAND.search(last[-60:]):
                self._parts.append(" ")
                self.length += 1
        if not goes_on:
            origins.append(Origin(self.length, source, offset, macro_width))
        self._parts.append(text)
        self.length += len(text)
        if self.length > MAX_CHARACTERS:
            limit = f"a write-up may have {MAX_CHARACTERS:,} characters at most"
            raise InvalidInput(f"{source.path}: {limit}, with its macros expanded")

    def text_since(self, start: int) -> str:
        first, length = len(self._parts), self.length
        while length > start:
            first -= 1
            length -= len(self._parts[first])
        return "".join(self._parts[first:])[start - length :]

    def take_back(self, length: int) -> None:
        """Forget all that was written since the text had this length."""
        while self.length > length:
            self.length -= len(self._parts.pop())
        document = self.document
        for marks in (document.origins, self.landmarks):
            while marks and marks[-1].at >= length:
                marks.pop()
        while document.spans and document.spans[-1].end > length:
            document.spans.pop()

    def finish(self) -> Document:
        document = self.document
        document.text = "".join(self._parts)
        document.spans.sort(key=lambda span: (span.start, -span.end))
        document.regions = nested_regions(self.landmarks, document.text)
        return document
