import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["language", "support", "model", "verify", "claim_checker", "formats", "simulation",
          "algorithm", "exact", "model_based", "experiments", "engine", "claims", "paper",
          "plots", "api"]


def test_includes_run_one_way():
    for rank, layer in enumerate(LAYERS):
        headers, = [*ROOT.glob(f"*/include/unichain/{layer}"),
                    *ROOT.glob(f"[atv]*/*/include/unichain/{layer}")]
        folder = headers.parents[2] / "src"
        allowed = set(LAYERS[:rank + 1])
        if layer == "verify":
            allowed.remove("language")
        if layer == "exact":
            allowed -= {"formats", "simulation", "algorithm"}
        for path in [*folder.rglob("*.?pp"), *(folder.parent / "include").rglob("*.hpp")]:
            text = path.read_text("utf-8")
            for used, name in re.findall(r'^#include "unichain/(\w+)/(.*)"', text, re.M):
                assert used in allowed, f"{path} includes {used}/{name}"
