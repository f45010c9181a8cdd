"""Counts the steps that a backtracking engine takes on a pattern, and finds text that needs many.

Neither `re` nor `regex` reports its steps, so a plain matcher walks the tree that `regex` parses.
It has none of their shortcuts, which hold only for some patterns and some versions.
"""

import random
from functools import cache

import regex
from regex import _regex_core as nodes

_LETTERS = (nodes.Any, nodes.Character, nodes.Property, nodes.Range, nodes.SetBase, nodes.Grapheme)
_POSITIONS = {
    nodes.Boundary: regex.compile(r"\b"),
    nodes.StartOfString: regex.compile(r"\A"),
    nodes.StartOfLine: regex.compile(r"(?m)^"),
    nodes.EndOfString: regex.compile(r"\Z"),
    nodes.EndOfStringLine: regex.compile(r"$"),
    nodes.EndOfLine: regex.compile(r"(?m)$"),
}
_ALPHABET = "aA1 \n.,-*क\u200c"
_LONGEST_FIXED_REPEAT = 300
_NO_MATCH = "\0\n\0"
_REPEATS = 32
_MOST_STEPS = 300_000


class TooManyStepsError(Exception):
    pass


class Matcher:
    def __init__(self, pattern):
        flags = pattern.flags
        if not isinstance(pattern, regex.Pattern):  # `re` numbers this one flag differently
            flags = flags & ~256 | (regex.ASCII if flags & 256 else 0)
        source = nodes.Source(pattern.pattern)
        self._info = nodes.Info(flags, source.char_type, getattr(pattern, "named_lists", {}))
        self._info.guess_encoding = regex.UNICODE
        source.ignore_space = bool(flags & regex.VERBOSE)
        self._tree = nodes._parse_pattern(source, self._info)
        self._folds = bool(flags & regex.IGNORECASE)
        self._alphabet = sorted({*_ALPHABET, *(c for c in pattern.pattern if not c.isalnum())})
        self._groups = {n.group: n for n in _walk(self._tree) if isinstance(n, nodes.Group)}
        self._words, self._fits = cache(self._words_of), {}

    def run(self, text, *, anchored=False):
        """The steps taken and the spans found, as by `finditer`, or by `fullmatch` if anchored."""
        self._text, self._steps, self._captured = text, 0, {}
        self._folded = text.lower() if self._folds else text
        if anchored:
            whole = len(text) in self._ends(self._tree, 0, 1)
            return self._steps, [(0, len(text))] * whole
        spans, start = [], 0
        while start <= len(text):
            end = next(self._ends(self._tree, start, 1), start)
            spans += [(start, end)] * (end > start)
            start = max(end, start + 1)
        return self._steps, spans

    def slow_text(self, *, anchored=False):
        """A text on which the steps grow faster than its length, or None."""
        rng = random.Random(0)
        loops = {loop for _ in range(12) for loop in self._loops(self._tree, "", rng)}
        for lead, body in sorted(loops):
            for start, unit in dict.fromkeys(((lead, body), ("", lead + body))):
                if self._grows(start, unit, _NO_MATCH, anchored):
                    return start + unit * _REPEATS + _NO_MATCH
        return None

    def _grows(self, start, unit, end, anchored):
        """Twice the text adds twice the steps if it is linear, and four times if quadratic."""
        try:
            for count in (_REPEATS // 8, _REPEATS):  # the second is past any small {m,n}
                texts = (start + unit * count * times + end for times in (1, 2, 4))
                short, middle, long = (self.run(text, anchored=anchored)[0] for text in texts)
                if long - middle <= 2.2 * (middle - short) + 4:
                    return False
        except TooManyStepsError:
            pass
        return True

    def _ends(self, node, at, way):  # noqa: C901 - one case for each kind of node
        """Each position that the node can reach from `at`, in the order that they are tried."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooManyStepsError
        match node:
            case _ if isinstance(node, _LETTERS):
                index = at - (way < 0)
                if 0 <= index < len(self._text) and self._is(node, self._text[index]):
                    yield at + way
            case nodes.Sequence():
                yield from self._in_turn(node.items[::way], 0, at, way)
            case nodes.StringSet():
                yield from self._one_of(self._words(node.name), at, way)
            case nodes.Branch():
                for branch in node.branches:
                    yield from self._ends(branch, at, way)
            case nodes.Group():
                for end in self._ends(node.subpattern, at, way):
                    self._captured[node.group] = self._folded[at:end]
                    yield end
            case nodes.RefGroup():
                yield from self._one_of([self._captured[int(node.group)]], at, way)
            case nodes.CallGroup():
                yield from self._ends(self._called(node), at, way)
            case nodes.Atomic():
                yield from _first(self._ends(node.subpattern, at, way))
            case nodes.PossessiveRepeat():
                yield from _first(self._repeated(node, at, way))
            case nodes.GreedyRepeat():
                yield from self._repeated(node, at, way)
            case nodes.LookAround():
                found = _first(self._ends(node.subpattern, at, -1 if node.behind else 1))
                yield from [at] * (bool(found) == node.positive)
            case nodes.Conditional(group="DEFINE"):
                yield at
            case _:
                there = _POSITIONS[type(node)].match(self._text, at)
                yield from [at] * (bool(there) == node.positive)

    def _in_turn(self, items, index, at, way):
        if index == len(items):
            yield at
            return
        for end in self._ends(items[index], at, way):
            yield from self._in_turn(items, index + 1, end, way)

    def _repeated(self, node, at, way):
        """With a stack of its own, since a long run would pass Python's limit on recursion."""
        lazy, stack = isinstance(node, nodes.LazyRepeat), [(at, None)]
        while stack:
            (at, ends), count = stack[-1], len(stack) - 1
            enough = count >= node.min_count
            if ends is None:
                yield from [at] * (lazy and enough)
                ends = iter(()) if count == node.max_count else self._ends(node.subpattern, at, way)
                stack[-1] = at, ends
            if (end := next(ends, None)) is None:
                stack.pop()
                yield from [at] * (enough and not lazy)
            elif end != at or not enough:
                stack.append((end, None))

    def _one_of(self, words, at, way):
        for word in words:
            if self._folded.startswith(word, at) if way > 0 else self._folded.endswith(word, 0, at):
                yield at + way * len(word)

    def _words_of(self, name):
        words = (word.lower() if self._folds else word for word in self._info.kwargs[name])
        return sorted(words, key=lambda word: (-len(word), word))

    def _called(self, node):
        return self._groups[self._info.group_index[node.group]]

    def _is(self, node, letter):
        if isinstance(node, nodes.Any | nodes.Grapheme):
            return letter != "\n" or type(node) in (nodes.AnyAll, nodes.Grapheme)
        if (key := (id(node), letter)) not in self._fits:
            cases = {letter, letter.lower()[0], letter.upper()[0]} if self._folds else {letter}
            self._fits[key] = (any if node.positive else all)(node.matches(ord(c)) for c in cases)
        return self._fits[key]

    def _loops(self, node, lead, rng):
        """For each open-ended repeat, a text that leads to it and one that goes round it once."""
        if isinstance(node, nodes.GreedyRepeat) and _is_open_ended(node):
            yield lead, self._example(node.subpattern, rng)
        for child in _children(node):
            yield from self._loops(child, lead, rng)
            lead += self._example(child, rng) if isinstance(node, nodes.Sequence) else ""

    def _example(self, node, rng):
        match node:
            case nodes.Character(positive=True):
                return chr(node.value)
            case _ if isinstance(node, _LETTERS):
                named = [chr(n.value) for n in _walk(node) if isinstance(n, nodes.Character)]
                fitting = [c for c in (*self._alphabet, *named) if self._is(node, c)]
                common = [c for c in fitting if c in _ALPHABET] or fitting
                return rng.choice(rng.choice((common, common, fitting)) or [""])
            case nodes.StringSet():
                return self._words(node.name)[-1]
            case nodes.Branch():
                return self._example(rng.choice(node.branches), rng)
            case nodes.GreedyRepeat():
                return self._example(node.subpattern, rng) * node.min_count
            case nodes.LookAround(behind=False) | nodes.LookAround(positive=False):
                return ""
        return "".join(self._example(child, rng) for child in _children(node))


def _is_open_ended(repeat):
    return repeat.max_count is None or repeat.max_count > _LONGEST_FIXED_REPEAT


def _first(ends):
    return [end] if (end := next(ends, None)) is not None else []


def _children(node):
    if isinstance(node, nodes.StringSet):
        return []
    if isinstance(node, nodes.Conditional):
        return [node.yes_item, node.no_item]
    if hasattr(node, "subpattern"):
        return [node.subpattern]
    return getattr(node, "branches", None) or getattr(node, "items", [])


def _walk(node):
    yield node
    for child in _children(node):
        yield from _walk(child)
