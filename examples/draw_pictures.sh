#!/usr/bin/env bash
# Draw the pictures of the README and of docs/commands.md into a folder, such as docs.
set -euo pipefail
examples=$(cd "$(dirname "$0")" && pwd)
cd "${1:?name a folder for the pictures}"
pictures=$PWD
cd "$examples"

exactdepth2 run iris_centred.csv --columns petal_length,petal_width --plot "$pictures/learning.png"
exactdepth2 check iris_mm.csv --plot "$pictures/check.png"
printf '%s\n' -2 0 1 3 | exactdepth2 cells - -C 1 --plot "$pictures/cells-1.png"
printf '%s\n' 0,0 0,1 1,0 1,1 | exactdepth2 cells - --plot "$pictures/cells-2.png"
