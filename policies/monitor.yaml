# yaml-language-server: $schema=./policy.schema.json
#
# Decides as `balanced` does and records it, but changes no request and no reply. Start a rollout here.
version: 1
extends: balanced
mode: monitor
