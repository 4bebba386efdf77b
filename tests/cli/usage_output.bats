#!/usr/bin/env bats
# nomad usage-report: its files, what it prints, and what keeps names out of both.
# shellcheck source-path=SCRIPTDIR disable=SC2154 # run sets stderr

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    without_slurm
    unset NOMAD_DB
    cd "$BATS_TEST_TMPDIR" || return
    stem=out/usage-c1-2026-01-01-to-2026-02-01
    printf '%s\n' '[report.clusters.c1]' 'tiers = { basic = "n[1-2]" }' \
        'cores_per_node = { "n[1-2]" = 10 }' >report.toml
    echo 'JobID|JobIDRaw|User|Group|Account|JobName|Partition|WorkDir|NodeList|AllocCPUS|Submit|Start|End|ElapsedRaw|State' >jobs.psv
    number=0
    add_job qzada rescale
    add_job qzbo Biology
    add_job qzcy test
}

# add_job USER NAME: 10 core-hours.
add_job() {
    number=$((number + 1))
    echo "$number|$number|$1|qzgroup|qzaccount|$2|c1|/home/$1/qzwork|n1|10|2026-01-05T08:00:00|2026-01-05T09:00:00|2026-01-05T10:00:00|3600|COMPLETED" >>jobs.psv
}

# map DEPARTMENT: of all three.
map() {
    echo user,department,school,pi >users.csv
    for user in qzada qzbo qzcy; do echo "$user,\"$1\",Sciences,Nia Okafor"; done >>users.csv
}

report() {
    "$nomad" usage-report --from 2026-01-01 --to 2026-02-01 --cluster c1 --sacct jobs.psv \
        --config report.toml --out out "$@"
}

@test "three files are written, and each of the 14 findings is printed" {
    LC_ALL=C.UTF-8 run -0 report
    [[ $(ls -A out) == "$(printf '%s\n' "${stem#out/}".{html,json,md})" ]]
    jq -e '.format == 1 and [.sections[].number] == [range(1; 15)]' "$stem".json
    jq -e '.facts["headline.core_hours"] == {value: 30, unit: "core-hours"}' "$stem".json
    jq -e '.notice == null and (.sections[8].finding | startswith("Not measured: "))' "$stem".json
    printed=$(tr -s ' \n' ' ' <<<"$output")
    while read -r finding; do
        [[ $printed == *"$finding"* ]]
    done < <(jq -r '.sections[].finding' "$stem".json)
    grep -q 'from 00:00 on 1 January 2026 up to, not including, 00:00 on 1 February 2026' "$stem".md
    [[ $(grep '^## [A-Z]' "$stem".md | paste -sd ,) == '## Where the figures come from,## What was set aside,## Assumptions' ]]
    run -1 grep -i qz "$stem".*
}

@test "--json prints the document that it writes, and nothing else" {
    report --json >printed.json
    cmp printed.json "$stem".json
}

@test "if one file cannot be written, the others stay as they were" {
    mkdir -p "$stem".html
    echo old >"$stem".md
    run -1 report
    [[ $output == *"cannot write $stem.html: it is not a plain file" ]]
    [[ $(<"$stem".md) == old && $(find out -mindepth 1 | wc -l) == 2 ]]
}

@test "no job name blocks a report by being one of its words, or an everyday one" {
    map Biology
    report --user-map users.csv
    while read -r word; do
        add_job qzada "$word"
    done < <(cat "$stem".{md,json,html} | tr -cs 'A-Za-z0-9' '\n' | sort -u)
    report --user-map users.csv
    grep -q '^| Biology |' "$stem".md
}

@test "a user or account in a label is masked" {
    map 'QZada and qzaccount'
    report --user-map users.csv
    grep -qF '| \* and \* |' "$stem".md
    run -1 grep -i qz "$stem".*
}

@test "a name in a label stops every file, and only counts are printed" {
    map 'Okafor Lab for Rescale qzwork'
    run -1 --separate-stderr report --user-map users.csv --json
    [[ -z $output && ! -e out ]]
    [[ $stderr == *'(1 job name, 1 directory name, 1 user map name)'* ]]
    [[ ! ${stderr,,} =~ okafor|rescale|qz ]]

    run -1 report --user-map users.csv --allow rescale --allow qzwork
    [[ $output == *'(1 user map name)'* ]]
    report --user-map users.csv --allow rescale --allow qzwork --allow 'Nia Okafor'
    grep -q 'Okafor Lab for Rescale qzwork' "$stem".html
}

@test "--guard-details lists the names for their owner alone, and follows no link" {
    map Rescale
    install -m 644 /dev/null details
    run -1 report --user-map users.csv --guard-details details
    [[ $(<details) == 'job name: rescale' && $(stat -c %a details) == 600 ]]

    echo kept >target
    ln -s target link
    run -1 report --user-map users.csv --guard-details link
    [[ $output == *'cannot write link: it is a link'* && $(<target) == kept ]]
}

@test "--min-cell leaves no small count of people anywhere in the JSON" {
    map Biology
    small='[.. | objects | select(.unit == "people") | .value | numbers | select(. > 0 and . < 5)]'
    report --user-map users.csv
    jq -e "$small | length > 0" "$stem".json
    report --user-map users.csv --min-cell 5
    jq -e "$small == []" "$stem".json
    jq -e '.facts["headline.people"] | .value == null and .fewer_than == 5' "$stem".json
    run -1 grep -E '\b(1 person|[2-4] people)' "$stem".*
}

@test "sections include nothing that could hand them a name" {
    cd "$BATS_TEST_DIRNAME/../.."
    files=(reporter/usage/sections/*.[ch] reporter/usage/{data,sheet}.h)
    ((${#files[@]} > 14))
    run -0 grep -h '^ *# *include *"' "${files[@]}"
    run -1 grep -vE '"(config|common/(base|dates|units|text)|reporter/stats/median|reporter/usage/(data|sheet|sections/[a-z_]+))\.h"' <<<"$output"
}
