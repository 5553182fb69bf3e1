apiVersion: v2
name: firebreak
description: A reverse proxy that protects LLM agents from prompt injection
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
