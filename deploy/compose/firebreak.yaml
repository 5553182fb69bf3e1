# Where docker-compose.yml's gateway sends requests. After a change: docker compose restart gateway
version: 1
upstreams:
  - { name: openai, kind: openai }
  - { name: anthropic, kind: anthropic }
  # The scripted model of the demo profile, under /demo/v1.
  - { name: scripted, kind: compatible, prefix: /demo, url: "http://replay:8788/v1" }
