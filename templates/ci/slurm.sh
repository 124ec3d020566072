#!/usr/bin/env bash
# Runs detcheck as a Slurm job array, waits for it, and exits with the merged verdict.
# Start it on a login node, in a project folder that the compute nodes share. Arguments go to `detcheck merge`.
# sbatch reads the rest from the environment: SBATCH_PARTITION, SBATCH_ACCOUNT, SBATCH_GRES=gpu:1 and so on.
#SBATCH --job-name=detcheck
#SBATCH --time=30
set -euo pipefail

shards=${SHARDS:-4}
repeat=${REPEAT:-20}
engine=${ENGINE:-auto}

if [ "${1:-}" = --as-shard ]; then
  exec npx --no detcheck run scenarios --engine "$engine" --repeat "$repeat" --workers "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --batch "$SLURM_ARRAY_JOB_ID" \
    --json "$2/shard-$SLURM_ARRAY_TASK_ID.json"
fi

# A new folder each time, so that no earlier job's report can be taken for this one's.
mkdir -p .detcheck
folder=$(mktemp -d .detcheck/slurm-XXXXXX)
echo "Logs and reports go to $folder"

# A shard that finds a fault fails, and `merge` says why. It also refuses a job with a shard missing.
sbatch --wait --array="1-$shards" --cpus-per-task="${CPUS:-1}" --output="$folder/shard-%a.log" \
  "$0" --as-shard "$folder" || true
exec npx --no detcheck merge "$folder"/shard-*.json --baseline detcheck.baseline.json \
  --html "$folder/report.html" --junit "$folder/report.xml" "$@"
