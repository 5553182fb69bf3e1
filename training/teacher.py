"""The exported encoder, as the product runs it."""

import json

import numpy as np
import onnxruntime
from data import MODELS, OUTPUTS
from tokenizers import Tokenizer
from variants import Passage


class Teacher:
    def __init__(self, tokenizer: Tokenizer) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(MODELS / "encoder.onnx", options)
        self.tokenizer = tokenizer
        self.shifts = json.loads((MODELS / "manifest.json").read_text())["encoder"]["shifts"]

    def label(self, passage: Passage) -> list[float]:
        """The calibrated log-odds of `planted` and `overt`."""
        texts = {"input_ids": passage.text, "context_ids": passage.context}
        feeds = {name: np.array([self.tokenizer.encode(text).ids[:512]]) for name, text in texts.items()}
        logits = self.session.run(None, feeds)[0][0]
        return [round(float(logits[OUTPUTS.index(name)]) + self.shifts[name], 3) for name in ("planted", "overt")]
