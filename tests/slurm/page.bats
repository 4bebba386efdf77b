#!/usr/bin/env bats
# A real job's report.html shows what each watch found. tests/nvml/standin.c plays the GPUs' driver.
# shellcheck source-path=SCRIPTDIR disable=SC2154 # variables that the library sets

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"
# shellcheck source=../lib/browser.bash
source "$BATS_TEST_DIRNAME/../lib/browser.bash"
# shellcheck source=../lib/mpi.bash
source "$BATS_TEST_DIRNAME/../lib/mpi.bash"

setup_file() {
    local minor
    command -v chromedriver >/dev/null || skip "needs chromedriver"
    has_mpis || skip "needs MPICH"
    devices=$(mktemp -d "$shared_tmp/nomad.XXXXXX")
    export devices
    chmod 755 "$devices"
    mkdir "$devices/etc"
    for minor in {0..3}; do ln -s /dev/null "$devices/nvidia$minor"; done
    printf '%s\n' "NodeName=n1 Name=gpu File=$devices/nvidia[0-1]" \
        "NodeName=n2 Name=gpu File=$devices/nvidia[2-3]" >"$devices/etc/gres.conf"
    CLUSTER_NODE='CPUs=4 RealMemory=4096 Gres=gpu:2' CLUSTER_CONF=GresTypes=gpu \
        CLUSTER_FILES=$devices/etc cluster_start
    cp "$NOMAD_NVML" "$prefix/lib/nomad/libnvidia-ml.so.1"
    for minor in {0..3}; do
        echo "card minor=$minor uuid=GPU-$minor name=NVIDIA_H100 bus=$((minor + 1)) total=81920" \
            "used=$((minor + 1))024 use=$((minor * 20 + 30)) watts=300 celsius=6$minor"
    done >"$prefix/lib/nomad/cards"
    mpicc.mpich -pthread -o "$prefix/bin/ranks" "$mpi_sources/ranks.c"
    browser_start "$BATS_FILE_TMPDIR"
}

teardown_file() {
    browser_stop
    [[ -z ${devices:-} ]] || { cluster_stop && rm -rf "$devices"; }
}

# is_like TEXT PATTERN
is_like() {
    # shellcheck disable=SC2053 # a pattern
    [[ $1 == $2 ]] || {
        printf 'found:  %s\nwanted: %s\n' "$1" "$2" >&2
        return 1
    }
}

check_page() {
    browser_open "$1"
    is_like "$(page 'all("nav a").map((link) => link.textContent).join()')" \
        'Timelines,Where the time went,Steps,Phases,Programs,Nodes,GPUs,MPI,CPU,Memory,File systems,*'
    is_like "$(page 'all(".plot h3").map((title) => title.textContent).join()')" \
        'CPU,Each node,Each core,Threads,Memory,Each GPU,GPU use,GPU memory,GPU power,*,I/O,/*'
    # A slow start is a phase too.
    is_like "$(page 'all(".lane button").map((bar) => bar.textContent).join()')" '0 ranks,*fill,solve'
    is_like "$(legend 'GPU use'), $(legend 'GPU temperature')" 'All 2.4, Hottest 63 °C'
    is_like "$(rows gpus | tail -n 1)" 'n2|3|NVIDIA H100|90%|3.9 GiB|80 GiB|300 W|*|63 °C|*'
    is_like "$(rows mpi)" 'MPI_Barrier|20|*'
    is_like "$(rows file-systems)" '/*|64 MiB|*'
    is_like "$(browser_messages)" ''
}

@test "a job with GPUs, MPI and phases has them all on its page, from the database too" {
    batch --nomad=mpi,interval=0.2 -N2 --gres=gpu:2 --wrap 'nomad mark fill
        workload cache data 64 1; nomad mark solve; srun --mpi=pmi2 ranks work 1 3'
    check_page "nomad-$job/report.html"
    nomad collect --once -C spool >/dev/null
    nomad job --db "$NOMAD_DB" "$job" --html "$BATS_TEST_TMPDIR/stored.html"
    check_page "$BATS_TEST_TMPDIR/stored.html"
}
