#!/usr/bin/env bash
# Counts order 5 under OpenMPI, kills a rank midway, and fills in what is missing.
# usage: mpi.sh PROGRAM
set -euo pipefail
program=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
launch=(mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:4 -n 4)

[[ $("${launch[@]}" "$program" enumerate 4 --shard auto | "$program" merge) == 7040 ]]

"${launch[@]}" "$program" enumerate 5 --simd baseline --shard auto --output 'rank-{shard}.json' &
launcher=$!
until compgen -G '.loshu-*' >/dev/null; do sleep 0.01; done
pkill -KILL --oldest --full -- "^$program enumerate 5 .*--shard auto"
if wait "$launcher"; then exit 1; fi

# mpirun ends the other ranks too, so any of the reports may be missing.
if "$program" merge rank-*.json; then exit 1; fi
for shard in 0 1 2 3; do
  [[ -e rank-$shard.json ]] || "$program" enumerate 5 --shard "$shard/4" --output "rank-$shard.json"
done
"$program" merge rank-*.json --expect 2202441792
echo "MPI: ok"
