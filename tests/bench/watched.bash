# shellcheck shell=bash
# A job of restless processes, and what its sampler costs while it runs.
# shellcheck disable=SC2154 # $job is set by tests/lib/cluster.bash

has_processes() {
    [[ $(pgrep --exact --count "$1") == "$2" ]]
}

# start_watched PROCESSES REQUEST [CPU-SECONDS]: each works that long four times a second. Sets
# $job, $sampler, and $pids with commas between.
start_watched() {
    # The last job's may not have been reaped yet.
    await has_processes "watched-$1" 0
    submit "--nomad=$2" --mem=1G --wrap "exec workload --name watched-$1 restless $1 9999 ${3:-}"
    await has_processes "watched-$1" "$1"
    # shellcheck disable=SC2034 # for the caller
    pids=$(pgrep --exact --delimiter=, "watched-$1")
    sampler=$(pgrep --oldest --full "/nomad-sampler job --id $job ")
}

stop_watched() {
    scancel "$job"
    await queue_is_empty
}

# The CPU time of the sampler and of the children that it has reaped.
sampler_milliseconds() {
    awk -v tick="$(getconf CLK_TCK)" 'NR == 1 { own = $1 / 1e6; next }
        { printf "%.3f\n", own + ($16 + $17) * 1000 / tick }' "/proc/$sampler/"{schedstat,stat}
}

# spent_since MILLISECONDS COUNT: the sampler's CPU time since then, for each of COUNT.
spent_since() {
    awk "BEGIN { print ($(sampler_milliseconds) - $1) / $2 }"
}

sampler_mebibytes() {
    awk -v key="$1:" '$1 == key { print $2 / 1024 }' "/proc/$sampler/status"
}
