#!/usr/bin/env bats
# nomad usage-report init and people. tests/unit/{report_toml,user_map}.c test how files are read.
# shellcheck source-path=SCRIPTDIR disable=SC2154 # bats sets stderr

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    export HOME=$BATS_TEST_TMPDIR
    cd "$HOME" || return
    cat >jobs.psv <<'EOF'
JobID|User|Partition|State|Submit|Start|End|ElapsedRaw|AllocCPUS|NodeList|AllocTRES
1|qzbob|short|COMPLETED|2026-01-05T00:00:00|2026-01-05T00:00:00|2026-01-05T01:00:00|3600|16|n[01-02]|cpu=16
2|qzann|long|COMPLETED|2026-01-05T00:00:00|2026-01-05T00:00:00|2026-01-05T01:00:00|3600|4|n04|cpu=4
3|=qzsum|long|COMPLETED|2026-01-05T00:00:00|2026-01-05T00:00:00|2026-01-05T01:00:00|3600|2|g1|cpu=2,gres/gpu=2
4|qzold|long|COMPLETED|2024-01-05T00:00:00|2024-01-05T00:00:00|2024-01-05T01:00:00|3600|1|n01|cpu=1
EOF
    january=(--sacct jobs.psv --cluster c1 --from 2026-01-01 --to 2026-02-01)
    draft=$HOME/.config/nomad/report.toml
}

make_site() {
    mkdir "${NOMAD_DB%/*}"
    "$BATS_TEST_DIRNAME/../make-site" "$NOMAD_DB" jobs=1 nodes=10 minutes=150 days=1
}

keys_of() {
    grep -v '^#\|^$' "$1"
}

@test "init groups the latest samples by cores, memory and GPUs" {
    make_site
    sql "UPDATE node_state SET memory_bytes = (CASE node WHEN 'n00001' THEN 187 WHEN 'n00002'
             THEN 750 ELSE 188 END) << 30;
         DELETE FROM node_state WHERE node = 'n00009' AND time > unixepoch() - 7200"
    run -0 "$nomad" usage-report init
    same "$output" "Wrote 9 nodes to $draft. Name its tiers, and mark the labs' nodes."
    same "$(stat -c %a "$draft")" 600
    same "$(keys_of "$draft")" '[report]
exclude_users = ["root"]
[report.clusters.alpha]
[report.clusters.alpha.tiers]
cpu-64core-187GiB = "n[00001,00003-00008]"
cpu-64core-750GiB = "n00002"
4gpu-64core-188GiB = "n00010"
[report.clusters.alpha.cores_per_node]
"n[00001,00003-00008]" = 64
"n00002" = 64
"n00010" = 64
[report.clusters.alpha.gpus_per_node]
"n00010" = 4'

    sed -i 's/n04/n00002/' jobs.psv
    run -0 --separate-stderr "$nomad" usage-report "${january[@]}" --cluster alpha
    [[ $stderr != *report.toml* ]]
    same "$(jq '.facts["headline.core_hours"].value' usage-alpha-*.json)" 4
}

@test "init finds nodes whose raw samples have expired" {
    make_site
    collect -C rollup
    sql 'DELETE FROM node_state'
    run -0 "$nomad" usage-report init --json --out a.toml
    same "$output" '{"file":"a.toml","nodes":10}'
}

@test "init drafts from an export, and leaves the sizes that it cannot know as comments" {
    run -0 "$nomad" usage-report init --sacct jobs.psv --cluster c1
    same "$(keys_of "$draft" | grep tier)" '[report.clusters.c1.tiers]
tier1 = "g1"
tier2 = "n[01-02,04]"'
    grep -qxF '# "n[01-02,04]" = 8' "$draft"
    grep -qxF '#   short: "n[01-02]"' "$draft"

    sed -i 's/^# "/"/' "$draft"
    run -0 --separate-stderr "$nomad" usage-report "${january[@]}"
    [[ $stderr != *report.toml* ]]
    same "$(jq '.facts["headline.max_core_hours_institutional"].value' usage-c1-*.json)" \
        $(((3 * 8 + 2) * 31 * 24))
}

@test "init overwrites nothing, and writes nothing without nodes" {
    echo mine >a.toml
    run -1 "$nomad" usage-report init --sacct jobs.psv --cluster c1 --out a.toml
    same "$(<a.toml)" mine
    make_site
    run -1 "$nomad" usage-report init --cluster beta
    [[ $output == *"found no nodes of the cluster beta"* && ! -e $draft ]]
}

@test "a nomad.toml in place of report.toml is named as the mistake" {
    local file
    printf '%s\n' 'keep_days = 9' '[tree]' 'send = "http://hub:8426"' >site.toml
    for file in site.toml "$NOMAD_CONFIG"; do
        run -0 --separate-stderr "$nomad" usage-report people "${january[@]}" --config "$file" \
            --out "$BATS_TEST_TMPDIR/${file##*/}.csv"
        same "$stderr" \
            "nomad: ignoring $file: this option takes a report.toml, and NOMAD_CONFIG names a nomad.toml"
    done
    echo 'min_cell = 5' >headless.toml
    run -0 "$nomad" usage-report people "${january[@]}" --config headless.toml
    [[ $output == *'mean nothing where they stand: min_cell (line 1)'* ]]
}

@test "keys that only the Python NØMAD has get one warning" {
    mkdir -p "${draft%/*}"
    printf '%s\n' '[report.labs]' 'a = 1' '[report.policy]' '[report.clusters.c1.condos.x]' >"$draft"
    run -0 --separate-stderr "$nomad" usage-report people "${january[@]}"
    same "$stderr" "nomad: $draft: ignoring keys that mean nothing where they stand:\
 condos (line 4), labs (line 1), policy (line 3)"
}

@test "a pattern that gives up stops the report" {
    mkdir -p "${draft%/*}"
    echo "report.families = [{ name = 'a', regex = '^(\w+\s?)+$' }]" >"$draft"
    sed -i "1s/$/|JobName/; 2,\$s/$/|$(printf 'a%.0s' {1..60})!/" jobs.psv
    run -1 "$nomad" usage-report "${january[@]}"
    [[ $output == *"report.toml:1: the regex takes too long"* ]]
}

@test "people writes a private list that is safe in a spreadsheet and reads back" {
    run -0 "$nomad" usage-report people "${january[@]}" --out users.csv
    same "$output" 'Wrote 3 usernames to users.csv. Fill it in, then pass it with --user-map.'
    same "$(stat -c %a users.csv)" 600
    same "$(<users.csv)" "user,department,school
'=qzsum,,
qzann,,
qzbob,,"

    sed -i '2s/,,/,Geology,Science/' users.csv
    run -0 "$nomad" usage-report "${january[@]}" --user-map users.csv
    grep -q '^| Geology ' usage-c1-*.md
}

@test "people replaces a blank list, and nothing else" {
    install -m 644 /dev/stdin users.csv <<<$'user,department,school\nqzold,,'
    run -0 "$nomad" usage-report people "${january[@]}"
    same "$(stat -c %a users.csv) $(wc -l <users.csv)" '600 4'
    for kept in $'user,department,school\nqzann,Art,' $'user,school,PI\nqzann,,Xu' 'a letter'; do
        echo "$kept" >users.csv
        run -1 "$nomad" usage-report people "${january[@]}"
        same "$(<users.csv)" "$kept"
    done
    run -1 "$nomad" usage-report people "${january[@]}" --out /dev/stdout
    [[ $output != *qz* ]]
}

@test "a report.toml whose key would nest without end is refused" {
    printf '%*s' 500000 '' | sed 's/ /a./g; s/$/a = 1/' >deep.toml
    run -1 "$nomad" usage-report "${january[@]}" --config deep.toml
    same "$output" 'nomad: deep.toml has more than 10000 dots, which could nest too deeply'
}
