"""Refuse XML that would take a parser's time or memory out of all proportion to its size."""

from typing import IO, Any
from xml.parsers import expat

from ...limits import DEEPEST_XML, LONGEST_LINE
from ...model.errors import UsageError


def check_xml(file: IO[bytes], name: str) -> None:
    depth = characters = 0

    def start(*_: Any) -> None:
        nonlocal depth, characters
        depth, characters = depth + 1, 0
        if depth > DEEPEST_XML:
            raise UsageError(f"{name} has XML nested more than {DEEPEST_XML} deep. Export it again.")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def text(data: str) -> None:
        nonlocal characters
        characters += len(data)
        if characters > LONGEST_LINE:
            raise UsageError(f"{name} has a cell of over {LONGEST_LINE:,} characters. Put one sentence in each.")

    def entity(*_: Any) -> None:
        raise UsageError(f"{name} declares XML entities, which are not read. Export it again without them.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = text, entity
    try:
        while block := file.read(2**22):
            parser.Parse(block)
        parser.Parse(b"", True)
    except UsageError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:  # the last two are for an encoding
        raise UsageError(f"{name} is not well-formed XML ({error}). Export it again, in UTF-8.") from error
