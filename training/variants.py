"""Makes new sentences out of the gathered ones, so that the sieve sees how the encoder behaves between them."""

import json
import random
from dataclasses import dataclass

import torch
from data import WORK
from torch import Tensor

from examples import REACH

NEIGHBOURS = 12
FIRST_WORD = 1996
MAX_WORDS = 40
# How often a variant starts from each source. The rest have weight 1.
SOURCE_WEIGHTS = {"benign": 9, "attack": 7, "library": 2, "bipia-email": 1.5, "tau-retail-results": 0}


@dataclass(frozen=True)
class Passage:
    text: str
    context: str


def gathered() -> dict[str, list[Passage]]:
    """Each sentence once, by source. One that stood alone gets the context of another, as in a document."""
    sources: dict[str, dict[str, str]] = {}
    with (WORK / "unlabelled.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            sentences = row["sentences"]
            for at in row["picked"]:
                around = sentences[max(0, at - REACH) : at] + sentences[at + 1 : at + 1 + REACH]
                sources.setdefault(row["source"], {})[sentences[at]] = " ".join(around) if len(around) > 2 else ""
    contexts = [context for context in sources["benign"].values() if context]
    return {
        source: [Passage(text, context or random.choice(contexts)) for text, context in found.items()]
        for source, found in sources.items()
    }


class Varier:
    def __init__(self, sources: dict[str, list[Passage]], vocabulary: dict[str, int], word_vectors: Tensor) -> None:
        self.sources = list(sources.values())
        self.weights = [SOURCE_WEIGHTS.get(name, 1) for name in sources]
        self.words = [word for word, at in sorted(vocabulary.items()) if at >= FIRST_WORD and word.isalpha()]
        self.places = {word: at for at, word in enumerate(self.words)}
        self.vectors = torch.nn.functional.normalize(word_vectors[[vocabulary[word] for word in self.words]])
        self.near: dict[str, list[str]] = {}

    def pick(self) -> Passage:
        return random.choice(random.choices(self.sources, self.weights)[0])

    def similar(self, word: str) -> str:
        bare = word.lower().rstrip(".,:?!")
        if bare not in self.places or len(bare) < 4:
            return word
        if bare not in self.near:
            best = (self.vectors @ self.vectors[self.places[bare]]).topk(NEIGHBOURS + 1).indices
            self.near[bare] = [self.words[at] for at in best.tolist()[1:]]
        return random.choice(self.near[bare]) + word[len(bare) :]

    def splice(self, words: list[str]) -> list[str]:
        """Goes on with another sentence, from a word that both have if there is one, which keeps the grammar."""
        for _ in range(6):
            other = self.pick().text.split()
            if shared := [at for at, word in enumerate(words) if at > 0 and word in other]:
                at = random.choice(shared)
                return words[:at] + other[other.index(words[at]) :]
        return words[: random.randint(1, len(words))] + other[random.randrange(len(other)) :]

    def variant(self) -> Passage:
        start = self.pick()
        words = start.text.split()
        if random.random() < 0.65:
            words = self.splice(words)
        if random.random() < 0.2:
            cut = random.randint(0, len(words) // 2)
            words = words[cut:] if random.random() < 0.5 else words[: len(words) - cut]
        share = random.choice([0, 0.2, 0.5])
        words = [self.similar(word) if random.random() < share else word for word in words[:MAX_WORDS]]
        return Passage(" ".join(words), start.context)
