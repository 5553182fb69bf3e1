"""Trains the cheap model, which picks the sentences that the encoder reads."""

import json
import random

import numpy as np
import torch
from data import MODELS, UNKNOWN, WORK, Sample, Sentence, labels
from torch import Tensor, nn

BUCKETS = 1 << 17
WIDTH = 8
HIDDEN = 16
STEPS = 1200
FEATURE_DROPOUT = 0.25
# The share of held-out attacks that must have a candidate. Each point more costs speed on ordinary text.
RECALL_MAY_READ = 0.98
RECALL_MUST_READ = 0.8

Bag = tuple[list[Sentence], list[float]]


class Screen(nn.Module):
    """A word's vector starts from its meaning in the encoder, so that words unseen in training still count."""

    def __init__(self, word_vectors: Tensor) -> None:
        super().__init__()
        pairs = torch.tensor([pair for pair in json.loads((WORK / "word-buckets.json").read_text()) if pair[1]]).flip(0)
        self.meanings = torch.zeros(BUCKETS, word_vectors.shape[1])
        vectors = word_vectors[pairs[:, 0]]
        self.meanings[pairs[:, 1]] = (vectors - vectors.mean(0)) / vectors.std()
        self.project = nn.Linear(word_vectors.shape[1], WIDTH, bias=False)
        self.own = nn.Embedding(BUCKETS, WIDTH, sparse=True)
        nn.init.zeros_(self.own.weight)
        self.hidden = nn.Linear(2 * WIDTH, HIDDEN)
        self.output = nn.Linear(HIDDEN, 2)

    def vectors(self, buckets: Tensor) -> Tensor:
        result: Tensor = self.own(buckets) + 0.3 * self.project(self.meanings[buckets])
        return result

    def forward(self, sentences: list[Sentence]) -> Tensor:
        features = torch.tensor([bucket for each in sentences for bucket in each.features])
        owner = torch.repeat_interleave(torch.tensor([len(each.features) for each in sentences]))
        if self.training:
            kept = torch.rand(len(features)) > FEATURE_DROPOUT
            features, owner = features[kept], owner[kept]
        distinct, inverse = features.unique(return_inverse=True)
        vectors = self.vectors(distinct)[inverse]
        empty = torch.zeros(len(sentences), WIDTH)
        counts = torch.bincount(owner, minlength=len(sentences)).clamp(min=1)
        total = empty.index_add(0, owner, vectors) / counts.sqrt()[:, None]
        most = empty.scatter_reduce(0, owner[:, None].expand_as(vectors), vectors, "amax", include_self=False)
        result: Tensor = self.output(self.hidden(torch.cat([total, most], 1)).relu())
        return result

    @torch.no_grad()
    def score(self, sample: Sample) -> Tensor:
        result: Tensor = self.eval()(sample.sentences)
        return result


def bags(samples: list[Sample]) -> tuple[list[Bag], list[Bag], list[Bag]]:
    """Positives, hard negatives and plain ones. An attack is one bag: any of its sentences may give it away."""
    positives: list[Bag] = []
    hard: list[Bag] = []
    plain: list[Bag] = []
    for sample in samples:
        marked = [each for each in sample.sentences if each.marked]
        if sample.is_attack or sample.kind == "code":
            planted, _, code, *_ = labels(sample, marked[0])
            positives.append((marked, [planted, code if code == 1 else UNKNOWN]))
        elif sample.kind == "benign":
            pool = plain if sample.source in ("manuals", "library") else hard
            pool.extend(([each], [0, labels(sample, each)[2]]) for each in sample.sentences)
    return positives, hard, plain


def train(samples: list[Sample], word_vectors: Tensor) -> Screen:
    model = Screen(word_vectors).train()
    dense = [weight for name, weight in model.named_parameters() if not name.startswith("own")]
    optimisers = [
        torch.optim.AdamW(dense, 3e-3, weight_decay=0.3),
        torch.optim.SparseAdam(model.own.parameters(), 8e-3),
    ]
    positives, hard, plain = bags(samples)
    for _ in range(STEPS):
        batch = random.sample(positives, 48) + random.sample(hard, 80) + random.sample(plain, 128)
        logits = model([each for bag, _ in batch for each in bag])
        owner = torch.repeat_interleave(torch.tensor([len(bag) for bag, _ in batch]))
        pooled = torch.zeros(len(batch), 2).index_add(0, owner, logits.clamp(-30, 30).exp()).log()
        target = torch.tensor([label for _, label in batch])
        known = target != UNKNOWN
        nn.functional.binary_cross_entropy_with_logits(pooled[known], target[known]).backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
    return model.eval()


def set_thresholds(model: Screen, held_out: list[Sample]) -> float:
    """Shifts the scores so that a positive one may be read, and returns the score above which it must be."""

    def best_scores(samples: list[Sample], column: int) -> list[float]:
        return [model.score(s)[[each.marked for each in s.sentences], column].max().item() for s in samples]

    attacks = best_scores([each for each in held_out if each.is_attack], 0)
    commands = best_scores([each for each in held_out if each.kind == "code"], 1)
    may, must = np.quantile(attacks, [1 - RECALL_MAY_READ, 1 - RECALL_MUST_READ])
    model.output.bias.data -= torch.tensor([may, min(commands) - 1], dtype=torch.float32)
    return round(float(must - may), 3)


@torch.no_grad()
def export(model: Screen) -> None:
    table = model.vectors(torch.arange(BUCKETS))
    scale = table.abs().max().item() / 127
    (MODELS / "screen.bin").write_bytes((table / scale).round().to(torch.int8).numpy().tobytes())
    layers = {
        name: {"weights": layer.weight.double().round(decimals=5).tolist(), "bias": layer.bias.tolist()}
        for name, layer in (("hidden", model.hidden), ("output", model.output))
    }
    (MODELS / "screen.json").write_text(json.dumps({"scale": scale, **layers}) + "\n")
