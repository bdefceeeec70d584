# In an environment with openai-agents, and with OPENAI_API_KEY set:
#   casewright run eval.yaml --checks-only
dataset: dataset.json

target:
  type: python
  call: adapter.py:invoke
  spec:
    production_module: booking_agent
    production_factory: build_agent
    tools:
      - {name: find_booking, description: Looks up a booking by its reference}
      - {name: cancel_booking, description: Cancels a booking until 24 hours before check-in}
    divergences:
      - what: Bookings are held in memory, rebuilt from the case's context and earlier tool results
        reason: A run must not cancel a real booking
        affects: Bookings that the case never saw are not found, and the service is never down
        does_not_affect: The prompt, the tools and the 24-hour rule, which are production's own
      - what: The clock stands still at the case's `now`
        reason: The 24-hour rule must give the answer that it gave that day
      - what: The SDK's tracing is off
        reason: Cases should not be uploaded as traces
        does_not_affect: Replies

trials: 3
