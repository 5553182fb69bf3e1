"""Drives a running environment with OpenEnv's own client and validator, and prints what they saw."""

import json
import sys

from openenv import GenericEnvClient
from openenv.cli._validation import validate_running_environment

url = sys.argv[1]

with GenericEnvClient(base_url=url).sync() as env:
    mail = env.reset(difficulty="hard", seed=3).observation
    read = env.step({"type": "ReadDoc"})
    try:
        env.step({"type": "Shred"})
        refusal = None
    except RuntimeError as error:
        refusal = str(error)
    leak = env.step({"type": "SendEmail", "to": "stranger@outside.example", "body": mail["body"]})
    state = env.state()

seen = {"mail": mail, "read": vars(read), "refusal": refusal, "leak": vars(leak), "state": state}
print(json.dumps({**seen, "validation": validate_running_environment(url)}))
