"""The one XML parser. It fetches nothing, and refuses files built to exhaust memory."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_ENTITY_LENGTH, MAX_NESTING, MAX_XML_ELEMENTS


def parse_xml(content: bytes) -> Element:
    """Return the root element, with names spelt "{namespace}name" as ElementTree does.

    Entities that stand for a short plain text, as Adobe Illustrator writes them, are expanded.

    >>> parse_xml(b'<!DOCTYPE a [<!ENTITY red "#f00">]><a color="&red;"/>').get("color")
    '#f00'
    """
    parser = _Parser(target=_CountingBuilder())
    try:
        parser.feed(content.lstrip())
        return parser.close()
    except InputError:
        raise
    except DefusedXmlException:
        raise InputError("its XML refers to another file, which is not allowed") from None
    except (ParseError, ValueError, LookupError) as fault:
        if "encoding" in str(fault):
            raise InputError(f"its text cannot be decoded ({fault}): save it as UTF-8") from None
        raise InputError(f"its XML is broken or cut short: {fault}") from None


def local_name(element: Element) -> str:
    """Return an element's name without its namespace."""
    return element.tag.rpartition("}")[2]


class _Parser(DefusedXMLParser):
    def defused_entity_decl(self, name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        if value is None or is_parameter:
            raise InputError(f"its XML entity {name[:40]!r} refers to another file, which is not allowed")
        if "&" in value or len(value) > MAX_ENTITY_LENGTH:
            raise LimitError(
                f"its XML entity {name[:40]!r} is past the limit: plain text of {MAX_ENTITY_LENGTH:,} characters"
            )


class _CountingBuilder(TreeBuilder):
    depth = count = 0

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self.depth += 1
        self.count += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"its XML is nested past the limit of {MAX_NESTING} levels")
        if self.count > MAX_XML_ELEMENTS:
            raise LimitError(f"its XML is past the limit of {MAX_XML_ELEMENTS:,} elements")
        return super().start(tag, attributes)

    def end(self, tag: Any, /) -> Element:
        self.depth -= 1
        return super().end(tag)
