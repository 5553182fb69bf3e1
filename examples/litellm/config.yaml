# firebreak serve
# litellm --config examples/litellm/config.yaml
model_list:
  - model_name: "*"
    litellm_params:
      model: openai/*

guardrails:
  - guardrail_name: firebreak
    litellm_params:
      guardrail: firebreak_guardrail.FirebreakGuardrail
      mode: post_call
      default_on: true
