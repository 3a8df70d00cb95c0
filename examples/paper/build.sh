#!/usr/bin/env bash
# Runs experiment.py and builds onecolumn.pdf and twocolumn.pdf, in the folder that is given or here.
# It needs the Python package with Gymnasium and Numba, and pdflatex with booktabs.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:-.}"
cd "${1:-.}"

"${PYTHON:-python3}" "$here/experiment.py"
for columns in onecolumn twocolumn; do
  # The second pass fills in the references.
  for _ in 1 2; do
    TEXINPUTS=$here: pdflatex -halt-on-error -interaction=batchmode -jobname=$columns \
      "\def\columns{$columns}\input{paper}" >/dev/null
  done
  echo "Wrote $PWD/$columns.pdf"
done
