# Needs no key:  casewright run eval.yaml
dataset: dataset.json

target:
  type: python
  call: adapter.py:invoke
  spec:
    production_module: router
    production_factory: build_router
    divergences: []            # the router has no state and no side effects

aggregators:
  - {type: per_class, field: team}
  - {type: confusion_pairs, field: team}
