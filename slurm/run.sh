#!/bin/bash
# Runs a gambol study. Near its time limit it stops, requeues itself and goes on.
#SBATCH --requeue
#SBATCH --open-mode=append
# @DIRECTIVES@

# @VARIABLES@
launcher=srun
most_stalls=3 # requeues in a row that may finish no case
# @SITE@

cd -- "$folder" || exit 1
if [[ $launcher == srun ]]; then
    # srun does not inherit --cpus-per-task from the job.
    launch=(srun --mpi=pmix --kill-on-bad-exit=1
        --cpus-per-task="${SLURM_CPUS_PER_TASK:-$((SLURM_CPUS_ON_NODE / ${SLURM_NTASKS_PER_NODE:-1}))}")
elif [[ $launcher == mpirun ]]; then
    launch=(mpirun --bind-to none)
else
    read -ra launch <<<"$launcher"
fi

# The size of this job's journals grows with every finished case.
progress() {
    find "$result.parts" -name "*.job$SLURM_JOB_ID.journal" -printf '%s\n' 2>/dev/null |
        awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# In the background, since a trap does not run during a command in the foreground.
run() {
    "${launch[@]}" "$gambol" run "$study" -o "$result" "${options[@]}" &
    child=$!
    wait "$child"
    status=$?
    while kill -0 "$child" 2>/dev/null || [[ $woken ]]; do # a trap ends a wait early
        woken=
        wait "$child"
        status=$?
    done
}
trap 'warned=1 woken=1; kill -USR1 "$child" 2>/dev/null' USR1

# A crash is recorded against its case, so the next try gets further.
at_start=$(progress)
while before=$(progress); run; ((status > 128 && $(progress) > before)) && [[ ! $warned ]]; do
    echo "gambol ended with status $status; running the rest" >&2
done

# 75: stopped cleanly. The warning may also have come before gambol could catch it.
[[ $status == 75 || ($warned && $status -gt 128) ]] || exit "$status"
tally=$result.parts/stalls-$SLURM_JOB_ID
stalls=0
(($(progress) > at_start)) || stalls=$(($(cat -- "$tally" 2>/dev/null) + 1))
if ((stalls >= most_stalls)) || ! { mkdir -p -- "$result.parts" && echo "$stalls" >"$tally"; }; then
    echo "no case finished in $stalls tries; submit again with a longer --wall" >&2
    exit 75
fi
scontrol requeue "$SLURM_JOB_ID"
exit 75
