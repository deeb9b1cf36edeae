"""The sample of leases needs the model, and its records are printed whether or not they are accepted."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.standin import Reply, StandIn, format_of, prompt_of

DATA = Path(__file__).parents[1] / "data"
LEASES = [
    {"tenant": "Imogen Farrowby", "start": "1 March 2026", "rent": "950", "pets_allowed": True},
    {"tenant": "Tobias Wrenfield", "start": "15 April 2026", "rent": "720", "pets_allowed": False},
    {"tenant": "Priya Oakhollow", "start": "1 June 2026", "rent": "1,180", "pets_allowed": True},
]


@pytest.mark.parametrize(("logprob", "status"), [(-0.0001, "accepted"), (-9.0, "review")])
def test_the_leases_are_read_by_the_model_and_printed(logprob, status, tmp_path):
    def answer(request):
        [lease] = (lease for lease in LEASES if lease["tenant"] in prompt_of(request))
        fields = {name: lease.get(name, True) for name in format_of(request)["properties"]}
        return Reply(json.dumps(fields), logprob=logprob)

    with StandIn(answer) as server:
        job = [DATA / "leases", "--schema", DATA / "lease.py", "--out", tmp_path]
        command = [sys.executable, "-m", "pipeline", "extract", *job, "--host", server.host, "--model", server.model]
        printed = " ".join(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert f"holds 3 {status}" in printed
    assert "Imogen Farrowby 2026-03-01 950 True" in printed
    assert "Tobias Wrenfield 2026-04-15 720 False" in printed
    assert "Priya Oakhollow 2026-06-01 1180 True" in printed
