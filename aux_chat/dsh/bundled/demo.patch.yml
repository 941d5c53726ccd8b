# `aux-chat web --demo`: one local scripted model, named for what it is.
- id: llm-deepseek
  config:
    baseURL: !!js process.env.DEEPSEEK_BASE_URL
    models:
      - id: deepseek-flash
        name: Scripted demo model (no AI)
        contextWindow: 1000000
        inputModalities: [text, image]
        systemPromptUpdate: in-history
        toolUpdate: addition-only
- id: agent-default-model
  config:
    provider: deepseek-official
    model: deepseek-flash
- id: session-telemetry-otel
  disabled: true
