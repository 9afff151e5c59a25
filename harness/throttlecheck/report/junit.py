"""JUnit XML."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from throttlecheck.report.words.terminal import printable


class Case(NamedTuple):
    group: str
    name: str
    tag: str | None
    """`failure`, `error` or `skipped`, or None for a pass."""
    kind: str
    message: str


class Suite(NamedTuple):
    name: str
    cases: Sequence[Case]
    properties: Mapping[str, object]


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: printable(str(each)) for key, each in attributes.items()})


def junit(suites: Sequence[Suite]) -> bytes:
    root = Element("testsuites")
    for name, cases, properties in suites:
        tags = Counter(case.tag for case in cases)
        counts = {"failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
        suite = _add(root, "testsuite", name=name, tests=len(cases), **counts)
        listed = _add(suite, "properties")
        for key, value in properties.items():
            _add(listed, "property", name=key, value=value)
        for case in cases:
            element = _add(suite, "testcase", classname=case.group, name=case.name)
            if case.tag:
                _add(element, case.tag, type=case.kind, message=case.message)
    content: bytes = tostring(root, "utf-8", xml_declaration=True)
    return content
