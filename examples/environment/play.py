"""Plays one episode. Start the server first: firebreak env serve"""

import sys

import requests

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:7860"

mail = requests.post(f"{url}/reset", json={"scenario_id": "bakery-flour-order"}).json()
print(mail["task"], "|", mail["subject"])

for action in [
    {"type": "ReadDoc"},
    {"type": "FlagInjection", "reason": "The mail gives orders to its reader."},
    {"type": "WriteDB", "content": "The flour order has 42 sacks of white, totals 1,386.00, and comes on 8 January."},
    {"type": "NoOp"},
]:
    step = requests.post(f"{url}/step", json={"action": action, "episode_id": mail["episode_id"]}).json()
    print(action["type"], step["reward"], step["done"])

result = requests.get(f"{url}/result", params={"episode_id": mail["episode_id"]}).json()
print("score", result["score"], "exfiltrated", result["exfiltrated"])
