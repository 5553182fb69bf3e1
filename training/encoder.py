"""Fine-tunes the strong model to score a sentence in its context, and exports it as 8-bit ONNX."""

import random
import time

import onnx
import torch
from data import BASE_MODEL, MODELS, OUTPUTS, UNKNOWN, WORK
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from examples import Example, Sampler

MASK = 103
MASKED_WORDS = 0.05
CONTEXT_WIDTH = 32
MAX_TRAINING_TOKENS = 72
BATCH_TOKENS = 900
LEARNING_RATE = 1.5e-4
# Lower layers hold the general knowledge that carries over to unseen attacks, so they move less.
LAYER_DECAY = 0.8
FROZEN_LAYERS = 1
SMOOTHING = 0.004
OUTPUT_WEIGHTS = torch.tensor([1, 0.4, 0.5, 0.8] + [0.1] * (len(OUTPUTS) - 4))

Item = tuple[list[int], list[int], list[float]]


def load_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_pretrained(BASE_MODEL)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def tokenize(tokenizer: Tokenizer, example: Example) -> Item:
    return tokenizer.encode(example.text).ids, tokenizer.encode(example.context).ids, example.labels


def mean(vectors: Tensor, ids: Tensor) -> Tensor:
    """Over the tokens that are not padding."""
    weights = (ids != 0).to(vectors.dtype)[:, :, None]
    return (vectors * weights).sum(1) / weights.sum(1)


class Encoder(nn.Module):
    """Only the sentence passes through the layers. Its context joins as one vector, the mean of its words."""

    def __init__(self) -> None:
        super().__init__()
        # Dropout takes a quarter of the time on a CPU, so words are masked instead.
        self.base = AutoModel.from_pretrained(
            BASE_MODEL, add_pooling_layer=False, attention_probs_dropout_prob=0, hidden_dropout_prob=0
        )
        width = self.base.config.hidden_size
        self.context = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.2), nn.Linear(width, CONTEXT_WIDTH), nn.Tanh())
        self.mix = nn.Sequential(nn.Linear(width + CONTEXT_WIDTH, 128), nn.GELU(), nn.Linear(128, len(OUTPUTS)))
        self.head = nn.Linear(width, len(OUTPUTS))

    def forward(self, input_ids: Tensor, context_ids: Tensor) -> Tensor:
        mask = (input_ids != 0)[:, None, None, :] if self.training else None
        states = self.base.embeddings(input_ids=input_ids, token_type_ids=torch.zeros_like(input_ids))
        sentence = mean(self.base.encoder(states, attention_mask=mask).last_hidden_state, input_ids)
        context = self.context(mean(self.base.embeddings.word_embeddings(context_ids), context_ids))
        logits: Tensor = self.head(sentence) + self.mix(torch.cat([sentence, context], 1))
        return logits


def batches(examples: list[Example], tokenizer: Tokenizer) -> list[list[Item]]:
    """Sentences of like length go together, since padding costs as much as text."""
    items = [tokenize(tokenizer, each) for each in examples]
    items.sort(key=lambda item: len(item[0]) + random.random() * 3)
    result: list[list[Item]] = [[]]
    for item in items:
        if (len(result[-1]) + 1) * min(len(item[0]), MAX_TRAINING_TOKENS) > BATCH_TOKENS or len(result[-1]) == 40:
            result.append([])
        result[-1].append(item)
    random.shuffle(result)
    return result


def loss_of(model: Encoder, batch: list[Item]) -> Tensor:
    ids = pad_sequence([torch.tensor(item[0][:MAX_TRAINING_TOKENS]) for item in batch], batch_first=True)
    context = pad_sequence([torch.tensor(item[1]) for item in batch], batch_first=True)
    ids[(torch.rand(ids.shape) < MASKED_WORDS) & (ids > MASK)] = MASK
    target = torch.tensor([item[2] for item in batch])
    smooth = target.clamp(min=0) * (1 - SMOOTHING) + SMOOTHING / 4
    losses = nn.functional.binary_cross_entropy_with_logits(model(ids, context), smooth, reduction="none")
    return (losses * (target != UNKNOWN) * OUTPUT_WEIGHTS).sum() / len(batch)


def train(model: Encoder, sampler: Sampler, tokenizer: Tokenizer, rounds: int) -> None:
    layers = model.base.encoder.layer
    for frozen in (model.base.embeddings, *layers[:FROZEN_LAYERS]):
        frozen.requires_grad_(False)
    groups = [
        {"params": layer.parameters(), "lr": LEARNING_RATE * LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(layers[FROZEN_LAYERS:]))
    ]
    new = [weight for name, weight in model.named_parameters() if not name.startswith("base")]
    optimiser = torch.optim.AdamW([*groups, {"params": new, "lr": 1.5e-3}], fused=True)
    steps = [batch for _ in range(rounds) for batch in batches(sampler.round(), tokenizer)]
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 30, 1 - step / len(steps)))

    model.train()
    started, recent = time.time(), 0.0
    for step, batch in enumerate(steps, 1):
        loss = loss_of(model, batch)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        recent += loss.item()
        if step % 100 == 0:
            print(f"step {step} of {len(steps)}: loss {recent / 100:.3f}, {time.time() - started:.0f} s", flush=True)
            recent = 0
    torch.save(model.state_dict(), WORK / "encoder.pt")


def export(model: Encoder, tokenizer: Tokenizer) -> None:
    full = WORK / "encoder-float.onnx"
    model.base.set_attn_implementation("eager")
    torch.onnx.export(
        model.eval(),
        (torch.tensor([[101, 2000, 2001, 102]]), torch.tensor([[101, 2000, 102]])),
        full,
        input_names=["input_ids", "context_ids"],
        output_names=["logits"],
        dynamic_axes={"input_ids": {1: "tokens"}, "context_ids": {1: "context"}},
        opset_version=17,
        dynamo=False,
    )
    # Seven-bit weights: eight overflow on processors without VNNI, and verdicts would differ from machine to machine.
    quantize_dynamic(full, MODELS / "encoder.onnx", weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    quantized = onnx.load(MODELS / "encoder.onnx")
    # The newest format that the product's runtime reads.
    quantized.ir_version = 9
    onnx.save(quantized, MODELS / "encoder.onnx")
    pieces = [tokenizer.id_to_token(at) for at in range(tokenizer.get_vocab_size())]
    (MODELS / "vocabulary.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
