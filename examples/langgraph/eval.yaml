# In an environment with langgraph and langchain-openai, and with OPENAI_API_KEY set:
#   casewright run eval.yaml --checks-only
dataset: dataset.json

target:
  type: python
  call: adapter.py:invoke
  spec:
    production_module: help_agent
    production_factory: build_graph
    tools:
      - {name: search_help, description: Finds the help centre's articles on a topic}
    divergences:
      - what: The help centre is today's, and not the one of the day that a case was recorded
        reason: Articles are not versioned
        affects: Cases about an article that has since changed
      - what: LangSmith tracing is off
        reason: Runs should not mix with production's traces
        does_not_affect: Replies

matrix:                        # reaches the adapter as request["params"]
  model: [gpt-5-mini, gpt-5-nano]
