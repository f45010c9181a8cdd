"""A small logistic regression over sets of features, which trains in about a second."""

import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

_PASSES = 6
_STEP = 0.2
_LEAST_ERROR = 0.01
"""A smaller error is not worth the time of an update."""
_LEAST_EXAMPLES = 30
"""A label with fewer has them repeated, so that a new intent is not drowned by the old ones."""
_KEPT = 0.8
"""The share of an example's features that one pass sees, so that no label rests on one word."""


class Classifier:
    """Gives each label a probability. The same examples always train the same weights."""

    def __init__(self, examples: Sequence[tuple[Sequence[str], str]]) -> None:
        counts = Counter(label for _, label in examples)
        self._labels = sorted(counts)
        self._weights = {f: [0.0] * len(counts) for features, _ in examples for f in features}
        lessons = [
            ([self._weights[feature] for feature in features], self._labels.index(label))
            for features, label in examples
            for _ in range(math.ceil(_LEAST_EXAMPLES / counts[label]))
        ]
        chance = random.Random(0)
        for done in range(_PASSES):
            chance.shuffle(lessons)
            for rows, right in lessons:
                kept = [row for row in rows if chance.random() < _KEPT]
                self._learn(kept or rows, right, _STEP / (1 + done / 2))

    def _learn(self, rows: Collection[list[float]], right: int, step: float) -> None:
        for label, probability in enumerate(_softmax(rows)):
            if abs(error := (label == right) - probability) > _LEAST_ERROR:
                for row in rows:
                    row[label] += step * error

    def probabilities(self, features: Iterable[str]) -> dict[str, float]:
        rows = [self._weights[feature] for feature in features if feature in self._weights]
        return dict(zip(self._labels, _softmax(rows or [[0.0] * len(self._labels)]), strict=True))


def _softmax(rows: Collection[list[float]]) -> list[float]:
    scores = [sum(column) for column in zip(*rows, strict=True)]
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]
