#include "config.h"

#include "collector/system/derived.h"
#include "collector/system/system.h"
#include "probes/traffic/traffic.h"

static const struct column columns[] = {
    {"operations_per_second", "count/s", GAUGE, .help = "Requests of every kind"},
    {"read_bytes_per_second", "bytes/s", GAUGE, .help = "Fetched from the server"},
    {"write_bytes_per_second", "bytes/s", GAUGE, .help = "Sent to the server"},
    {"round_trip_seconds", "seconds", GAUGE, .help = "A request's mean time from sending to reply"},
    {"read_round_trip_seconds", "seconds", GAUGE, .help = "The same for READ"},
    {"write_round_trip_seconds", "seconds", GAUGE, .help = "The same for WRITE"},
    {"retransmit_share", "share", GAUGE, .help = "Of all sendings, those that were repeats"},
};

static const struct table table = {
    "nfs_stats", TABLE_COLUMNS(columns), {"mount", "export"}, "Each NFS mount"};

static bool derive_mount(const struct table *raw, const struct change *given, double *values)
{
    (void)raw;
    /* A mount that was made anew may have passed the counts of the old one. Its age is cut to
     * whole seconds. */
    struct change change = *given;
    if (change.values[NFS_AGE] + 1 < change.seconds)
        change.unbroken = false;
    const double operations = change_gain(&change, NFS_OPERATIONS);
    const double repeats = change_gain(&change, NFS_RETRANSMITS);
    const double row[ARRAY_SIZE(columns)] = {
        change_rate(&change, NFS_OPERATIONS),
        change_rate(&change, NFS_SERVER_READ_BYTES),
        change_rate(&change, NFS_SERVER_WRITE_BYTES),
        ratio(change_gain(&change, NFS_ROUND_TRIP), operations),
        ratio(change_gain(&change, NFS_READ_ROUND_TRIP), change_gain(&change, NFS_READS)),
        ratio(change_gain(&change, NFS_WRITE_ROUND_TRIP), change_gain(&change, NFS_WRITES)),
        ratio(repeats, operations + repeats)};
    memcpy(values, row, sizeof(row));
    return true;
}

const struct gatherer nfs_gatherer = {
    .name = "nfs",
    .tables = SYSTEM_TABLES(&table),
    .has_rates = true,
    .probe = &nfs_probe,
    .derive = derive_mount,
    .open = derived_open,
    .gather = derived_gather,
    .close = derived_close,
};
