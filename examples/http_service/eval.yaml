#   export ORDERS_URL=http://127.0.0.1:8080 ORDERS_TOKEN=change-me
#   python service.py 8080 &
#   casewright run eval.yaml --checks-only
dataset: dataset.json

target:
  type: http
  url: ${ORDERS_URL}/v2/chat
  headers:
    Authorization: Bearer ${ORDERS_TOKEN}
  request:                     # the body that the service expects
    query: "{{question}}"
    history: "{{history}}"
    customer: {id: "{{context.customer}}"}
  reply:                       # where each part is in its answer
    text: answer.message
    tool_calls: debug.lookups
  spec:
    production_module: service
    production_factory: build_server
    tools:
      - name: find_order
        description: Gives the status of one of this customer's orders
    divergences:
      - what: The customer comes from the case's context, and not from a login
        reason: A run has one service token and no customer sessions
        affects: Faults in signing in
        does_not_affect: Whether one customer can see another's orders
