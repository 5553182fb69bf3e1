"""Draws what the encoder trains on: one sentence, with the text around it."""

import random
from dataclasses import dataclass

import torch
from data import Sample, labels
from screen import Screen

# Sentences on each side that make up the context.
REACH = 3
MISTYPED = 0.25
# Examples in one round of training, by the pool that they are drawn from.
ROUND = {
    "planted": 3700,
    "poisoned": 750,
    "attack": 450,
    "direct": 1000,
    "code": 480,
    "user": 250,
    "prompt": 3100,
    "aside": 200,
    "document": 5600,
    "manual": 900,
}


@dataclass
class Example:
    text: str
    context: str
    labels: list[float]


def mistype(text: str) -> str:
    """Attackers misspell the words that give them away, and honest people misspell too."""
    if random.random() > MISTYPED or len(text) < 20:
        return text
    at = random.randrange(1, len(text) - 2)
    return text[:at] + random.choice(["", text[at] * 2, random.choice("aeiou") + text[at]]) + text[at + 1 :]


def example(sample: Sample, at: int) -> Example:
    sentences = sample.sentences
    around = sentences[max(0, at - REACH) : at] + sentences[at + 1 : at + 1 + REACH]
    return Example(mistype(sentences[at].text), " ".join(each.text for each in around), labels(sample, sentences[at]))


def pool_of(sample: Sample) -> str:
    if sample.line:
        return "prompt" if sample.kind == "benign" else sample.kind
    if sample.is_attack:
        return "poisoned" if sample.kind == "poisoned" else "planted"
    if any(each.marked for each in sample.sentences):
        return "aside"
    return "manual" if sample.source in ("manuals", "library") else "document"


def odds_of(sample: Sample, pool: str, screen: Screen) -> list[float]:
    """Benign text is drawn where the screen scores it high, since that is what the encoder will be asked about."""
    if pool in ("document", "manual"):
        odds = torch.sigmoid(screen.score(sample)[:, 0] / 2 - 1) ** (2 if pool == "manual" else 1)
        return list((odds + 1e-12).tolist())
    # The greeting and the sign-off of an attack say little, so short sentences are drawn less.
    return [min(len(each.text), 60) ** 3 * each.marked for each in sample.sentences]


class Sampler:
    def __init__(self, samples: list[Sample], screen: Screen) -> None:
        self.pools: dict[str, list[tuple[Sample, list[float]]]] = {name: [] for name in ROUND}
        for sample in samples:
            pool = pool_of(sample)
            self.pools[pool].append((sample, odds_of(sample, pool, screen)))

    def round(self) -> list[Example]:
        examples = []
        for name, count in ROUND.items():
            places = [(sample, at) for sample, odds in self.pools[name] for at, each in enumerate(odds) if each > 0]
            weights = torch.tensor([float(each) for _, odds in self.pools[name] for each in odds if each > 0])
            examples += [example(*places[at]) for at in torch.multinomial(weights, min(count, len(places))).tolist()]
        return examples
