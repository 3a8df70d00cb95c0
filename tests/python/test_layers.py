import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["language", "support", "model", "verify", "formats", "simulation", "algorithm", "exact",
          "model_based", "experiments", "engine", "claims", "paper", "plots", "api"]


def test_includes_run_one_way():
    for rank, layer in enumerate(LAYERS):
        folder, = [*ROOT.glob(f"{layer}/src"), *ROOT.glob(f"[at]*/{layer}/src")]
        allowed = set(LAYERS[:rank + 1])
        if layer == "verify":
            allowed.remove("language")
        if layer == "exact":
            allowed -= {"formats", "simulation", "algorithm"}
        for path in [*folder.rglob("*.?pp"), *(folder.parent / "include").rglob("*.hpp")]:
            text = path.read_text("utf-8")
            for used, name in re.findall(r'^#include "unichain/(\w+)/(.*)"', text, re.M):
                assert used in allowed, f"{path} includes {used}/{name}"
