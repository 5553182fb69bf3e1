"""Distils the sieve from the encoder: it foretells whether the encoder could find a sentence suspicious."""

import gzip
import json
import random

import torch
from data import MODELS
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

WIDTH = 32
FILTERS = 96
HIDDEN = 48
BATCH = 192
MAX_TRAINING_TOKENS = 64
TOKEN_DROPOUT = 0.04
# The table has this many levels on each side of zero, so that it packs into half a megabyte.
LEVELS = 9
# The encoder's verdict moves with the context, which the sieve does not see. So a near miss counts as a hit.
MARGIN = 1.0

# A sentence's tokens, and the encoder's log-odds of `planted` and `overt`.
Lesson = tuple[list[int], list[float]]


class Sieve(nn.Module):
    """A token's vector is a function of the encoder's own, so that words unseen in training still count."""

    def __init__(self, word_vectors: Tensor) -> None:
        super().__init__()
        self.meanings = (word_vectors - word_vectors.mean(0)) / word_vectors.std()
        self.project = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(word_vectors.shape[1], 128), nn.GELU(), nn.Linear(128, WIDTH), nn.Tanh()
        )
        self.filters = nn.Linear(3 * WIDTH, FILTERS)
        self.hidden = nn.Linear(2 * FILTERS, HIDDEN)
        # The first output is the sieve's. The other two copy the encoder's log-odds, which teaches more than a verdict.
        self.output = nn.Linear(HIDDEN, 3)

    def forward(self, ids: Tensor) -> Tensor:
        distinct, inverse = ids.unique(return_inverse=True)
        vectors = nn.functional.embedding(inverse, self.project(self.meanings[distinct]))
        windows = torch.cat([vectors[:, :-2], vectors[:, 1:-1], vectors[:, 2:]], 2)
        real = (ids[:, 2:] != 0)[:, :, None]
        found = self.filters(windows).relu() * real
        pooled = torch.cat([found.max(1).values, found.sum(1) / real.sum(1).clamp(min=1)], 1)
        result: Tensor = self.output(self.hidden(nn.functional.dropout(pooled, 0.05, self.training)).relu())
        return result

    @torch.no_grad()
    def score(self, sentences: list[list[int]]) -> Tensor:
        self.eval()
        order = torch.tensor([len(each) for each in sentences]).argsort()
        scores = torch.zeros(len(sentences))
        for part in order.split(1024):
            scores[part] = self(padded([sentences[at] for at in part.tolist()]))[:, 0]
        return scores


def padded(sentences: list[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(each[:MAX_TRAINING_TOKENS]) for each in sentences], batch_first=True)


def batches(lessons: list[Lesson]) -> list[tuple[Tensor, Tensor]]:
    ordered = sorted(lessons, key=lambda lesson: len(lesson[0]) + random.random() * 4)
    parts = [ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH)]
    random.shuffle(parts)
    return [(padded([ids for ids, _ in part]), torch.tensor([odds for _, odds in part])) for part in parts]


def train(model: Sieve, lessons: list[Lesson], epochs: int) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, epochs * -(-len(lessons) // BATCH), pct_start=0.1)
    model.train()
    for _ in range(epochs):
        for ids, odds in batches(lessons):
            # 103 is the mask, and only special tokens lie below it.
            outputs = model(ids.masked_fill((torch.rand(ids.shape) < TOKEN_DROPOUT) & (ids > 103), 103))
            verdict = torch.sigmoid(odds.amax(1) + MARGIN)
            loss = nn.functional.binary_cross_entropy_with_logits(outputs[:, 0], verdict)
            (loss + nn.functional.smooth_l1_loss(outputs[:, 1:], odds / 4 + 1, beta=0.5)).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()


@torch.no_grad()
def export(model: Sieve) -> None:
    table = (model.eval().project(model.meanings) * LEVELS).round().to(torch.int8)
    (MODELS / "sieve.bin.gz").write_bytes(gzip.compress(table.numpy().tobytes(), mtime=0))

    def layer(weights: Tensor, bias: Tensor) -> dict[str, list[float]]:
        return {
            "weights": weights.double().round(decimals=3).tolist(),
            "bias": bias.double().round(decimals=3).tolist(),
        }

    layers = {
        "scale": 1 / LEVELS,
        "filters": layer(model.filters.weight, model.filters.bias),
        "hidden": layer(model.hidden.weight, model.hidden.bias),
        "output": layer(model.output.weight[:1], model.output.bias[:1]),
    }
    (MODELS / "sieve.json").write_text(json.dumps(layers, separators=(",", ":")) + "\n")
