# shellcheck shell=bash
# A real VictoriaMetrics or Prometheus on loopback. Each start_ sets $store, its address. After
# stop_store, the next one has the same address and data. It needs eventually, of records.bash.

# launch_store PROGRAM ADDRESS-FLAG [FLAG...]
launch_store() {
    command -v "$1" >/dev/null || skip "needs $1"
    store=${store:-http://127.0.0.1:$(free_port)}
    "$1" "$2=${store#http://}" "${@:3}" >>"$BATS_TEST_TMPDIR/store.log" 2>&1 3>&- &
    store_pid=$!
    eventually store_is_ready
}

# Either may ask for a password first.
store_is_ready() {
    [[ $(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' "$store/api/v1/query?query=1") == @(200|401) ]]
}

# shellcheck disable=SC2120 # flags are optional
start_victoria() {
    launch_store victoria-metrics -httpListenAddr -storageDataPath="$BATS_TEST_TMPDIR/victoria" \
        -retentionPeriod=10y -memory.allowedBytes=128MiB "$@"
}

# start_prometheus [LINE...]: the lines of its configuration.
# shellcheck disable=SC2120 # lines are optional
start_prometheus() {
    printf '%s\n' "$@" >"$BATS_TEST_TMPDIR/prometheus.yml"
    launch_store prometheus --web.listen-address --config.file="$BATS_TEST_TMPDIR/prometheus.yml" \
        --storage.tsdb.path="$BATS_TEST_TMPDIR/prometheus" --storage.tsdb.retention.time=10y \
        --web.enable-remote-write-receiver --scrape.discovery-reload-interval=100ms
}

# The line with which Prometheus takes late samples.
# shellcheck disable=SC2034
out_of_order='storage: {tsdb: {out_of_order_time_window: 30d}}'

# Also for teardown.
stop_store() {
    [[ -z ${store_pid-} ]] || { kill "$store_pid" && wait "$store_pid"; } 2>/dev/null || true
    store_pid=
}

# VictoriaMetrics takes a second or two to show what it was sent, unless it is told to.
flush_store() {
    curl -s --noproxy '*' -o /dev/null "$store/internal/force_flush"
}

# query_store QUERY prints the result as JSON. A query must reach back from now, as X[1d] does.
query_store() {
    flush_store
    curl -sS --noproxy '*' "$store/api/v1/query" --data-urlencode "query=$1" -d nocache=1 | jq -c .data.result
}
