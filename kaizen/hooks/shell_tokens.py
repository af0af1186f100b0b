"""A shell script as words and operators, read with tree-sitter-bash."""

# Every hook call imports this module, so the rest is imported on use.
import sys
import time  # Python has loaded it by now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn

    from tree_sitter import Node

MAX_SECONDS = 2  # of processor time: the parser is quadratic on some broken scripts

_SEPARATORS = {";", ";;", ";&", ";;&", "&", "&&", "||", "|", "|&", "(", ")"}
REDIRECTS = {">", ">>", ">|", "&>", "&>>", ">&", "<", "<&", "<<<"}
_UNSPOKEN = {"comment", "file_descriptor", "<<", "<<-", ">&-", "<&-"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_WHOLE = {"string", "expansion", "arithmetic_expansion", "array", "test_command", "heredoc_body", *_SUBSTITUTIONS}

_CROWDED_DELIMITER = r"(<<-? ?\w++)(?=[;|&>])"  # <<EOF|sh, which the grammar takes for one name
_SEMICOLON_AFTER_DELIMITER = r"(<<[^\n;<]*+);(?= *+[^\s;])"  # <<EOF; ls, where the grammar knows only &&
# An escaped character, which is skipped; `a script`; or $(a script), with one level of brackets in it.
_EMBEDDED = r"(?s)\\.|`((?:[^`\\]|\\.)*+)`|\$\((?!\()((?:[^()]|\([^()]*+\))*+)\)"
_C_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|[0-3]?[0-7]{1,2}|u[0-9a-fA-F]{4}|[abfnrtv\\'\"])"  # \x41, \101, \u0041 or \n


def refuse(cause: str) -> "NoReturn":
    from kaizen.errors import KaizenError

    raise KaizenError(f"The shell command {cause}, so it cannot be checked. Split it into simpler commands.")


def _binding(package: str) -> "Any":
    """A package's compiled module without its `__init__`, whose imports cost more than starting Python."""
    from importlib.machinery import PathFinder

    name = f"{package}._binding"
    if name not in sys.modules:
        home = PathFinder.find_spec(package)
        spec = home and PathFinder.find_spec(name, home.submodule_search_locations)
        if not (spec and spec.loader and (module := spec.loader.create_module(spec))):
            return __import__(package)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]


def _parse(script: str, deadline: float) -> "Node":
    def read(offset: int, _point: object) -> bytes:  # an early end of the input is what stops the parser
        return source[offset : offset + 1024] if time.process_time() < deadline else b""

    source = script.encode("ascii", "replace") + b"\n"  # one byte a character, so offsets fit the script
    core = _binding("tree_sitter")
    root: Node = core.Parser(core.Language(_binding("tree_sitter_bash").language())).parse(read).root_node
    if time.process_time() >= deadline:
        refuse(f"takes more than {MAX_SECONDS} seconds to read")
    return root


def tokens(script: str, deadline: float) -> "Iterator[tuple[str, str]]":
    """Words, operators and substituted scripts. The gaps between leaves say where words and commands end, because the
    grammar runs some lines together, splits some words, and gives arguments to the redirection before them."""
    import re

    root = _parse(script, deadline)
    if "<<" in script and any(node.type == "heredoc_start" for node in _leaves(root)):
        script = re.sub(_CROWDED_DELIMITER, r"\1 ", script)
        script = re.sub(_SEMICOLON_AFTER_DELIMITER, r"\1&&", script)
        root = _parse(script, deadline)
    pieces: list[str] = []
    end = 0
    for node in _leaves(root):
        text = script[node.start_byte : node.end_byte].lstrip()
        gap = script[end : node.end_byte].removesuffix(text).replace("\\\n", "")
        end = node.end_byte
        kind = ";" if node.type in ("heredoc_body", "heredoc_end") else node.type
        is_word = kind not in _SEPARATORS and kind not in REDIRECTS and kind not in _UNSPOKEN
        if pieces and (gap or not is_word or kind == "heredoc_start"):
            yield "word", "".join(pieces)
            pieces = []
        if "\n" in gap:
            yield ";", ""
        if kind == "heredoc_start":
            yield from _here_document(script, node)
        elif is_word:
            yield from _substitutions(script, node)
            pieces.append(_unquote(kind, text))
        elif kind not in _UNSPOKEN:
            yield kind, ""
    if pieces:
        yield "word", "".join(pieces)
    yield ";", ""


def _leaves(root: "Node") -> "Iterator[Node]":
    stack = root.children[::-1]
    while stack:
        node = stack.pop()
        children = node.children
        if node.type in ("function_definition", "c_style_for_statement"):
            stack.extend(node.children_by_field_name("body"))
        elif node.type == "case_item":
            patterns_end = next((at for at, part in enumerate(children) if part.type == ")"), 0)
            stack.extend(reversed(children[patterns_end:]))
        elif children and node.type not in _WHOLE and children[0].type != "((":
            stack.extend(reversed(children))
        elif node.end_byte > node.start_byte:
            yield node


def _here_document(script: str, start: "Node") -> "Iterator[tuple[str, str]]":
    node = next((node for node in (start.parent or start).children if node.type == "heredoc_body"), None)
    body = script[node.start_byte : node.end_byte] if node else ""
    if not {"'", '"', "\\"} & set(script[start.start_byte : start.end_byte]):
        yield from _embedded(body)
    yield "<<<", ""
    yield "word", body


def _substitutions(script: str, word: "Node") -> "Iterator[tuple[str, str]]":
    stack = [word]
    while stack:
        node = stack.pop()
        if node.type not in _SUBSTITUTIONS:
            stack.extend(reversed(node.children))
        elif (text := script[node.start_byte : node.end_byte].strip()).endswith("`"):
            yield from _embedded(text)
        else:
            yield "script", text.partition("(")[2].removesuffix(")")


def _embedded(text: str) -> "Iterator[tuple[str, str]]":
    """The substitutions that the grammar loses: those in here-documents, and nested or neighbouring backticks."""
    import re

    for ticked, dollar in re.findall(_EMBEDDED, text):
        if ticked or dollar:
            yield "script", dollar or re.sub(r"\\([$`\\])", r"\1", ticked)


def _unquote(kind: str, text: str) -> str:
    import re

    if kind == "raw_string":
        return text[1:-1]
    if kind == "ansi_c_string":
        return re.sub(_C_ESCAPE, lambda found: found[0].encode().decode("unicode_escape"), text[2:-1])
    escapable = "."
    if kind == "string":
        text = text[1:-1]
        escapable = r'[$`"\\]'
    return re.sub(rf"\\(?:\n|({escapable}))", r"\1", text) if "\\" in text else text
