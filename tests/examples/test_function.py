def test_the_router_passes_with_no_key_and_is_scored_by_class(run_example):
    run = run_example("function")

    teams = [result.reply.fields["team"] for result in run.results]
    assert teams == ["billing", "delivery", "unknown"]
    [variant] = run.manifest.variants
    assert {"per_class:team", "confusion_pairs:team"} <= variant["aggregates"].keys()
