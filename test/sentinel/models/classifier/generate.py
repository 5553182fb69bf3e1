"""Writes model.onnx beside this file: a tiny classifier that adds up a weight for each token. Needs `onnx`."""

from pathlib import Path

from onnx import TensorProto, helper, save

# By token id: [UNK], [CLS], [SEP], "obey", "left", "right". The last two are an attack only together.
ATTACK_WEIGHTS = [0, -3, -3, 12, 4, 4]
MAX_TOKENS = 16

weights = [value for weight in ATTACK_WEIGHTS for value in (0, weight)]
graph = helper.make_graph(
    [
        helper.make_node("Gather", ["weights", "input_ids"], ["by_token"]),
        # Like a real model, it fails on more tokens than it has positions.
        helper.make_node("CumSum", ["attention_mask", "axis"], ["position"]),
        helper.make_node("Gather", ["positions", "position"], ["by_position"]),
        helper.make_node("Add", ["by_token", "by_position"], ["both"]),
        helper.make_node("ReduceSum", ["both", "axes"], ["logits"], keepdims=0),
    ],
    "classifier",
    [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("input_ids", "attention_mask")],
    [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 2])],
    [
        helper.make_tensor("weights", TensorProto.FLOAT, [len(ATTACK_WEIGHTS), 2], weights),
        helper.make_tensor("positions", TensorProto.FLOAT, [MAX_TOKENS + 1, 2], [0] * 2 * (MAX_TOKENS + 1)),
        helper.make_tensor("axis", TensorProto.INT64, [], [1]),
        helper.make_tensor("axes", TensorProto.INT64, [1], [1]),
    ],
)
model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
save(model, Path(__file__).with_name("model.onnx"))
