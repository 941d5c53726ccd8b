import pytest
from contract_model import Walk


@pytest.mark.timeout(3600)
def test_the_host_does_what_the_model_says(own_host, long_run):
    for seed in (1, 2) if long_run else (1,):
        walk = Walk(own_host(), seed)
        for _ in range(1000 if long_run else 120):
            walk.step()
