#!/usr/bin/env bash
# Builds onecolumn.pdf and twocolumn.pdf in the folder that is given, with every kind of panel.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
unichain=${UNICHAIN:?}
out=$1

"$unichain" sweep "$here/sweep.json" --out "$out/results" >/dev/null
for schedule in tuned paper; do
  "$unichain" forecast interior --steps 1e5,1e6,1e7,1e12 --seeds 4 \
    --set schedule=$schedule --set policy=reduced --set theta_bound=3 --out "$out/results" >/dev/null
done
"$unichain" solve buffer --out "$out/results" >/dev/null
"$unichain" plot "$out/results" --figure "$here/figures.json"

cd "$out"
for columns in onecolumn twocolumn; do
  # The second pass fills in the references.
  for _ in 1 2; do
    TEXINPUTS=$here: pdflatex -halt-on-error -interaction=batchmode -jobname=$columns \
      "\def\columns{$columns}\input{paper}" >/dev/null
  done
  echo "Wrote $out/$columns.pdf"
done
