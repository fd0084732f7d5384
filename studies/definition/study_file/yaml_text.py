"""The text of `study.yaml`, to plain data and back."""

import re
from copy import deepcopy
from io import StringIO
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import walk_tree

from studies.definition.faults import Fault, FaultyStudy, Key

MAX_BYTES = 1_000_000
MAX_VALUES = 50_000
MAX_DEPTH = 20
CUT_SHORT = re.compile(r" #\d")  # As in "Study #2", which no one means as a comment.
REMEDY = "Check the indentation, and put quotes around text that holds a colon, a # or a bracket."
TOO_MUCH = f"More than {MAX_VALUES:,} values or {MAX_DEPTH} levels, aliases included. Shorten it."


class Bounded(Composer):
    """Stops at the limits, without reading the rest."""

    values = 0

    def compose_node(self, parent: Node | None, index: Any) -> Any:
        self.values += index is not None  # A key has no index.
        if self.values > MAX_VALUES or self.depth > MAX_DEPTH:
            raise FaultyStudy([Fault(TOO_MUCH, line=self.parser.peek_event().start_mark.line + 1)])
        return super().compose_node(parent, index)


def parse(source: bytes) -> tuple[Any, dict[Key, int]]:
    """The data, and the line of each key.

    Every scalar stays the text that was typed, so `no`, `007` and `1.10` survive; the schema makes the numbers.
    """
    lines: dict[Key, int] = {}

    def refuse(message: str, line: int | None = None) -> FaultyStudy:
        return FaultyStudy([Fault(message, line=line)])

    def convert(node: Node, key: Key, line: int) -> Any:
        if key in lines:
            raise refuse(f"'{key[-1]}' is given twice (first on line {lines[key]}). Keep one.", line)
        lines[key] = line
        if len(lines) > MAX_VALUES or len(key) > MAX_DEPTH:
            raise refuse(TOO_MUCH, line)
        if isinstance(node, MappingNode):
            pairs = ((str(name.value), name.start_mark.line + 1, value) for name, value in node.value)
            return {name: convert(value, (*key, name), at) for name, at, value in pairs}
        if isinstance(node, SequenceNode):
            if key[-1] == "items" and node.flow_style and not all(getattr(item, "style", 1) for item in node.value):
                raise refuse("In brackets, a comma would cut an item in two. Write one a line, after a dash.", line)
            return [convert(item, (*key, at), item.start_mark.line + 1) for at, item in enumerate(node.value)]
        if (
            isinstance(node, ScalarNode)
            and not node.style
            and node.value
            and CUT_SHORT.match(text, node.end_mark.index)
        ):
            raise refuse("A # starts a comment, which cuts this text short. Put the text in quotes.", line)
        return None if node.tag == "tag:yaml.org,2002:null" else node.value

    if len(source) > MAX_BYTES:
        raise refuse(f"Larger than {MAX_BYTES:,} bytes. Shorten it.")
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = Bounded
    try:
        text = source.decode("utf-8-sig")
        root = yaml.compose(text)
    except UnicodeDecodeError as error:
        raise refuse("This is not UTF-8. Save it as UTF-8.", source.count(b"\n", 0, error.start) + 1) from error
    except (YAMLError, AssertionError) as error:  # ruamel asserts on an unknown %YAML version
        mark = getattr(error, "problem_mark", None)
        raise refuse(f"Not YAML: {getattr(error, 'problem', error)}. {REMEDY}", mark and mark.line + 1) from error
    if not isinstance(root, MappingNode):
        raise refuse("It should hold keys such as name, title and tasks. `firstread new` writes one to start from.")
    return convert(root, (), 1), lines


def dump(data: dict[str, Any]) -> str:
    yaml, text = YAML(), StringIO()
    yaml.width = 120
    yaml.indent(mapping=2, sequence=4, offset=2)
    data = deepcopy(data)
    walk_tree(data)  # Texts of several lines become readable blocks.
    yaml.dump(data, text)
    return text.getvalue()
