#!/usr/bin/env bash
# Counts order 5 as an array of 8, kills a task midway, and resumes.
# usage (as root): one-node-slurm.sh slurm.sh PROGRAM
set -euo pipefail
LOSHU=$(realpath "$1") submit=$(realpath "$(dirname "$0")/../../scripts/slurm-array.sh")
export LOSHU
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

wait_for() {
  for _ in $(seq 12000); do
    if "$@"; then return; fi
    sleep 0.01
  done
  echo "gave up waiting for: $*" >&2
  return 1
}
is_idle() { [[ -z $(squeue --noheader) ]]; }

# The name checks that nothing is expanded on the way.
# shellcheck disable=SC2016
folder='order 5 %j $(true)'
"$submit" "$folder" 8 -- enumerate 5 --simd baseline
wait_for pkill -KILL --full -- "^$LOSHU enumerate 5 .*--shard 3/8"
wait_for is_idle
[[ ! -e $folder/result && ! -e $folder/shard-3.json ]]
grep -F -- '--array=3' "$folder/merge.log"

"$submit" "$folder" 8 -- enumerate 5 --simd baseline | grep '^submitted shards 3 as'
wait_for is_idle
[[ $(<"$folder/result") == 2202441792 ]]
if "$submit" "$folder" 8 -- enumerate 4; then exit 1; fi

"$LOSHU" generate --rows 3000 --columns 500 --plant 40 --output grid.csv
"$LOSHU" scan grid.csv --list >whole
sbatch --wait --array=0-2 --output=/dev/null --wrap="'$LOSHU' scan grid.csv --list --shard auto --output 'array-{shard}.json'"
"$LOSHU" merge array-*.json | cmp - whole
srun --ntasks=2 --overcommit "$LOSHU" scan grid.csv --list --shard auto --output 'step-{shard}.json'
"$LOSHU" merge step-*.json | cmp - whole
echo "Slurm: ok"
