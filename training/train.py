"""Rebuilds everything in models/. See README.md."""

import argparse
import json
import random
import subprocess

import data
import encoder
import screen
import torch
from data import MODELS, ROOT, WORK
from distil import distil

from examples import REACH, Sampler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", help="the folder of the public training sets")
    parser.add_argument("--rounds", type=int, default=4, help="rounds of fine-tuning")
    options = parser.parse_args()
    random.seed(1)
    torch.manual_seed(1)

    WORK.mkdir(exist_ok=True)
    tokenizer = encoder.load_tokenizer()
    (WORK / "vocabulary.json").write_text(json.dumps(tokenizer.get_vocab()))
    subprocess.run(["npx", "tsx", "training/prepare.ts", options.public, WORK], cwd=ROOT, check=True)
    samples, held_out = data.load("train"), data.load("held-out")

    strong = encoder.Encoder()
    cheap = screen.train(samples, strong.base.embeddings.word_embeddings.weight.detach())
    candidate = screen.set_thresholds(cheap, held_out)
    screen.export(cheap)
    encoder.train(strong, Sampler(samples, cheap), tokenizer, options.rounds)
    encoder.export(strong, tokenizer)

    manifest = {
        "version": 1,
        "thresholds": {"malicious": 0.9, "suspicious": 0.5, "candidate": candidate, "sieve": 0},
        "encoder": {"outputs": data.OUTPUTS, "reach": REACH, "shifts": {}},
    }
    (MODELS / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    subprocess.run(["npx", "tsx", "training/calibrate.ts"], cwd=ROOT, check=True)
    distil(options.public)


if __name__ == "__main__":
    main()
