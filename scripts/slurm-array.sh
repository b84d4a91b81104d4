#!/usr/bin/env bash
# Runs a loshu job as a Slurm array, and merges its shards into FOLDER/result.
# Run again, it submits only the shards that have no report and are not in the queue.
#
# usage: slurm-array.sh FOLDER SHARDS [--format=FORMAT] [SBATCH_OPTION...] -- ARGUMENT...
#   e.g. slurm-array.sh order5 8 --cpus-per-task=16 --time=10 -- enumerate 5
#
# FOLDER must be shared between the nodes. LOSHU names the program if it is not on the path.
set -euo pipefail

fail() {
  echo "slurm-array.sh: $1" >&2
  exit 2
}

# Slurm runs a copy of this script for each task. Arguments reach it as they are, unparsed.
case ${1:-} in
--run-shard) exec "$2" "${@:5}" --shard "$SLURM_ARRAY_TASK_ID/$4" --output "$3/shard-$SLURM_ARRAY_TASK_ID.json" ;;
--run-merge) exec "$2" merge "$3"/shard-*.json --format "$4" --output "$3/result" ;;
esac

usage="usage: slurm-array.sh FOLDER SHARDS [--format=FORMAT] [SBATCH_OPTION...] -- ARGUMENT..."
[[ $# -ge 4 && $2 =~ ^[1-9][0-9]*$ ]] || fail "$usage"
folder=$1 shards=$2 format=text options=()
shift 2
while [[ $# -gt 0 && $1 != -- ]]; do
  if [[ $1 == --format=* ]]; then format=${1#*=}; else options+=("$1"); fi
  shift
done
[[ $# -ge 2 ]] || fail "$usage"
shift
[[ $format =~ ^(text|csv|json)$ ]] || fail "--format is text, csv or json"
program=$(command -v "${LOSHU:-loshu}") || fail "cannot find ${LOSHU:-loshu}; set LOSHU to its path"
program=$(realpath -- "$program") script=$(realpath -- "$0")
mkdir -p -- "$folder"
folder=$(realpath -- "$folder")

job=$(printf '%q ' "$PWD" "$shards" "$@")
[[ -e $folder/job ]] || printf '%s\n' "$job" >"$folder/job"
[[ $(<"$folder/job") == "$job" ]] || fail "$folder holds another job: $(<"$folder/job")"

# The queue is read before the reports, so that a shard that ends meanwhile is seen in one of them.
name=loshu-$(cksum <<<"$folder" | cut -d ' ' -f 1)
queue=$(squeue --noheader --array --name="$name" --states=PENDING,RUNNING,SUSPENDED --format='%F %K')
declare -A queued=() arrays=()
while read -r array shard; do
  [[ -z $array ]] || queued[$shard]=1 arrays[$array]=1
done <<<"$queue"
missing=()
for ((shard = 0; shard < shards; shard++)); do
  [[ -e $folder/shard-$shard.json || -n ${queued[$shard]:-} ]] || missing+=("$shard")
done

submit() {
  sbatch --parsable "${options[@]}" "$@" | cut -d ';' -f 1
}

logs=${folder//%/%%}
if [[ ${#missing[@]} -gt 0 ]]; then
  list=$(IFS=, && echo "${missing[*]}")
  array=$(submit --job-name="$name" --array="$list" --output="$logs/shard-%a.log" "$script" --run-shard "$program" "$folder" "$shards" "$@")
  arrays[$array]=1
  echo "submitted shards $list as job $array"
fi

# The merge runs however the shards end, so that its log names the missing ones.
dependency=()
[[ ${#arrays[@]} -eq 0 ]] || dependency=("--dependency=afterany:$(IFS=: && echo "${!arrays[*]}")")
merge=$(submit --job-name="$name-merge" "${dependency[@]}" --output="$logs/merge.log" "$script" --run-merge "$program" "$folder" "$format")
echo "submitted the merge as job $merge; it writes $folder/result"
