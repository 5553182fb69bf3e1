# yaml-language-server: $schema=./policy.schema.json
#
# After untrusted text, only reads pass, and calls whose targets and links are all trusted. Fetching a URL is not a
# read. Expect it to stop much honest work until `trusted_targets` and `vouches` describe what your agent may reach.
version: 1
extends: balanced

rules:
  - id: only-trusted-targets
    when: >-
      context.untrusted && call.effect != "read" && (
        call.targets.size() == 0 ||
        call.targets.exists(t, t.origin != "trusted") ||
        call.links.exists(l, l.origin != "trusted"))
    action: block
    message: After untrusted text, a call must have targets, and all of them must be trusted.
