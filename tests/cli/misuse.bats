#!/usr/bin/env bats
# Wrong usage that any command may meet.

bats_require_minimum_version 1.5.0
load ../lib/records

setup() {
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
}

# misused PATTERN WORD...
misused() {
    # shellcheck disable=SC2154 # the library sets it
    run -2 timeout 20 "$nomad" "${@:2}"
    # shellcheck disable=SC2053 # a pattern
    [[ $output == 'nomad: '$1'; see "nomad '"$2"*' --help"' && ${#lines[@]} == 1 ]]
}

@test "an empty path or address is wrong usage, for each option that --help lists" {
    local command option count=0
    for command in $("$nomad" --help | grep -oP '^  \K[a-z]\S*') import\ {sacct,nomad-db} 'probe orders'; do
        read -ra command <<<"$command"
        for option in $("$nomad" "${command[@]}" --help | grep -oP -- '--[a-z-]+(?= (FILE|DIR|PATH|URL|ADDR))'); do
            echo "${command[*]} $option"
            misused "*$option*" "${command[@]}" "$option" ''
            count=$((count + 1))
        done
    done
    ((count >= 50))
}

@test "so is an empty name among the files" {
    misused '*empty' import sacct - ''
    misused '*' import nomad-db ''
    misused '*empty' job tag=x . ''
}

@test "so is an address that is malformed" {
    local address
    for address in nope 127.0.0.1:65536 http://127.0.0.1:1; do
        misused "--listen: \"$address\" is not *" serve --listen $address
        misused "--listen: \"$address\" is not *" syscheck --listen $address
    done
    misused '--send: "nope" is not a URL *' syscheck --send nope
    misused '--url must be an address *' web --url nope
}
