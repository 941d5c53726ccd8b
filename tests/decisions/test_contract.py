from contract_model import Walk


def test_the_sidecar_does_what_the_contracts_model_says(start_host):
    for seed in range(2, 6):
        walk = Walk(start_host(), seed)
        for _ in range(120):
            walk.step()
