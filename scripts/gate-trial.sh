#!/usr/bin/env bash
# Counts how often the gates fail for an unchanged build, and for one that does 30% more work.
# usage: gate-trial.sh [TRIALS [BENCH_ARGUMENT...]]
set -euo pipefail
cd "$(dirname "$0")/.."
trials=${1:-20}
shift || true
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo build --quiet --release
cp target/release/loshu "$work/unchanged"
cp -r Cargo.* src benches tests "$work"
spin='let end = std::time::Instant::now() + start.elapsed() * 3 / 10; while std::time::Instant::now() < end {}'
sed -i "s|let answer = match|let start = std::time::Instant::now(); &|; s|let wanted = u128::from|$spin &|" "$work/src/bench/workload.rs"
cargo build --quiet --release --manifest-path "$work/Cargo.toml" --target-dir target/slowed
cp target/slowed/release/loshu "$work/slowed"

declare -A failures
for _ in $(seq "$trials"); do
  "$work/unchanged" bench "$@" --format json --output "$work/baseline"
  for build in unchanged slowed; do
    for gate in "against $work/unchanged" "baseline $work/baseline"; do
      status=0
      "$work/$build" bench "$@" "--${gate%% *}" "${gate#* }" >/dev/null 2>&1 || status=$?
      [[ $status -le 1 ]]
      failures["--${gate%% *}, $build"]=$((${failures["--${gate%% *}, $build"]:-0} + status))
    done
  done
done
for case in "${!failures[@]}"; do echo "$case: ${failures[$case]} of $trials failed"; done | sort
