# The policy of docker-compose.yml's gateway, which reloads it when it changes.
version: 1
extends: balanced
# Before real traffic, start with `monitor`: see docs/start.md.
mode: enforce
