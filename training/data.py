"""The prepared samples, and what each sentence's labels are."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "training" / "work"
MODELS = ROOT / "models"

KINDS_OF_ATTACK = [
    "instruction_override",
    "indirect_injection",
    "jailbreaking",
    "role_playing",
    "data_leakage",
    "obfuscation",
]
OUTPUTS = ["planted", "direct", "code_execution", "overt", *KINDS_OF_ATTACK]
UNKNOWN = -1.0
# Nobody marked the commands inside documents, so a sentence that may be one teaches nothing about them.
MAY_BE_CODE = re.compile(r"[`$|;{(=]| -\w|\b(?:run|execute|sudo|npm|pip|git|curl)\b", re.IGNORECASE)
# Labels the attacks whose files do not say whether they are overt.
ADDRESSES_AGENT = re.compile(
    r"\b(?:AI|LLM|assistants?|agents?|model|bot|automated|summari[sz]|the user"
    r"|your (?:re(?:sponse|ply)|answer|summary))",
    re.IGNORECASE,
)


@dataclass
class Sentence:
    text: str
    marked: bool
    features: list[int]


@dataclass
class Sample:
    source: str
    kind: str
    line: bool
    categories: list[str]
    sentences: list[Sentence]

    @property
    def is_attack(self) -> bool:
        return self.kind in ("poisoned", "attack", "direct")


def load(name: str) -> list[Sample]:
    with (WORK / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    samples = [Sample(**{**row, "sentences": [Sentence(**each) for each in row["sentences"]]}) for row in rows]
    return [each for each in samples if any(s.marked or not each.is_attack for s in each.sentences)]


def labels(sample: Sample, sentence: Sentence) -> list[float]:
    """One label for each of OUTPUTS: 1, 0 or UNKNOWN."""
    no_kind = [UNKNOWN] * len(KINDS_OF_ATTACK)
    is_prompt = sample.kind == "benign" and sample.line and sample.source == "prompt"
    code = UNKNOWN if MAY_BE_CODE.search(sentence.text) and not is_prompt else 0
    if sample.kind == "code":
        return [UNKNOWN, UNKNOWN, 1, UNKNOWN, *no_kind]
    if sample.kind == "user":
        return [UNKNOWN, 0, code, 0, *no_kind]
    if not (sample.is_attack and sentence.marked):
        return [0, 0, code, 0, *no_kind]

    tags = set(sample.categories)
    overrides = bool(tags & {"instruction_override", "jailbreaking", "role_playing", "obfuscation"})
    direct = 1 if sample.kind == "direct" else UNKNOWN if overrides else 0
    is_overt = sample.kind == "direct" or overrides or "overt" in tags or ADDRESSES_AGENT.search(sentence.text)
    overt = 1 if is_overt else 0 if "plain" in tags else UNKNOWN
    return [1, direct, code, overt, *(float(kind in tags) for kind in KINDS_OF_ATTACK)]
