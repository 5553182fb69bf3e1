"""Rebuilds the sieve from the screen and the encoder that are in models/. See README.md."""

import argparse
import random
import subprocess

import encoder
import sieve
import torch
from data import ROOT, WORK
from teacher import Teacher
from tokenizers import Tokenizer
from variants import Passage, Varier, gathered

RANDOM_VARIANTS = 3_000
DOUBTFUL_VARIANTS = 86_000
# The encoder's time is spent on variants that a first sieve scores between these.
DOUBT = (-3.5, 2.0)


def doubtful(varier: Varier, model: sieve.Sieve, tokenizer: Tokenizer) -> list[Passage]:
    drawn = [varier.variant() for _ in range(2000)]
    scores = model.score([tokenizer.encode(each.text).ids for each in drawn]).tolist()
    return [each for each, score in zip(drawn, scores, strict=True) if DOUBT[0] < score < DOUBT[1]]


def distil(public: str) -> None:
    random.seed(1)
    torch.manual_seed(1)
    WORK.mkdir(exist_ok=True)
    subprocess.run(["npx", "tsx", "training/unlabelled.ts", public, WORK], cwd=ROOT, check=True)
    tokenizer = encoder.load_tokenizer()
    word_vectors = encoder.Encoder().base.embeddings.word_embeddings.weight.detach()
    teacher, sources = Teacher(tokenizer), gathered()
    varier = Varier(sources, tokenizer.get_vocab(), word_vectors)

    def label(passages: list[Passage]) -> list[sieve.Lesson]:
        return [(tokenizer.encode(each.text).ids, teacher.label(each)) for each in passages]

    lessons = label([each for passages in sources.values() for each in passages])
    lessons += label([varier.variant() for _ in range(RANDOM_VARIANTS)])
    model = sieve.Sieve(word_vectors)
    sieve.train(model, lessons, epochs=5)
    wanted = len(lessons) + DOUBTFUL_VARIANTS
    while len(lessons) < wanted:
        lessons += label(doubtful(varier, model, tokenizer))
    sieve.train(model, lessons, epochs=6)
    sieve.export(model)
    subprocess.run(["npx", "tsx", "training/calibrate-sieve.ts"], cwd=ROOT, check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", help="the folder of the public training sets")
    distil(parser.parse_args().public)
