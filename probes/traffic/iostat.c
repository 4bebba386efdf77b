#include "config.h"

#include "probes/traffic/fields.h"
#include "probes/traffic/roster.h"
#include "probes/traffic/traffic.h"

#define PATH "/proc/diskstats"

/* The file counts in these whatever a device's own sectors are. */
#define SECTOR_BYTES 512
#define MILLISECOND 1e-3

/* In the file's order. Discards came with Linux 4.18 and flushes with 5.5. */
static const struct column columns[] = {
    {"reads", "count", COUNTER, .help = "Reads completed"},
    {"merged_reads", "count", COUNTER, .help = "Reads joined to a neighbour before they were sent"},
    {"read_bytes", "bytes", COUNTER, .help = "Read", .scale = SECTOR_BYTES},
    {"read_seconds", "seconds", COUNTER, .help = "Time that all reads took", .scale = MILLISECOND},
    {"writes", "count", COUNTER, .help = "Writes completed"},
    {"merged_writes", "count", COUNTER, .help = "Writes joined to a neighbour"},
    {"write_bytes", "bytes", COUNTER, .help = "Written", .scale = SECTOR_BYTES},
    {"write_seconds", "seconds", COUNTER, .help = "Time that all writes took",
     .scale = MILLISECOND},
    {"in_flight", "count", GAUGE, .help = "Requests under way"},
    {"busy_seconds", "seconds", COUNTER, .help = "Time with at least one request under way",
     .scale = MILLISECOND},
    {"queue_seconds", "seconds", COUNTER, .help = "That time, weighted by the number of requests",
     .scale = MILLISECOND},
    {"discards", "count", COUNTER, .help = "Discards completed"},
    {"merged_discards", "count", COUNTER, .help = "Discards joined to a neighbour"},
    {"discard_bytes", "bytes", COUNTER, .help = "Discarded", .scale = SECTOR_BYTES},
    {"discard_seconds", "seconds", COUNTER, .help = "Time that all discards took",
     .scale = MILLISECOND},
    {"flushes", "count", COUNTER, .help = "Flushes completed"},
    {"flush_seconds", "seconds", COUNTER, .help = "Time that all flushes took",
     .scale = MILLISECOND},
};

static const char *kind_of(struct roster_entry entry)
{
    /* sysfs has cciss/c0d0 as cciss!c0d0. */
    for (char *slash; (slash = strchr(entry.name, '/'));)
        *slash = '!';
    if (roster_has("block", entry.name, "device"))
        return "disk";
    if (roster_has("block", entry.name, ""))
        return "virtual";
    return roster_has("class/block", entry.name, "partition") ? "partition" : "unknown";
}

static void *iostat_open(struct errtext *why_not)
{
    return roster_open(PATH, why_not);
}

static int iostat_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    struct roster *roster = state;
    char *rest = source_read_all(&roster->file, PATH, err);
    if (!rest)
        return -1;
    size_t count = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        /* The name follows the major and minor numbers. */
        line += strspn(line, " \t0123456789");
        const char *name = fields_next_word(&line);
        double values[ARRAY_SIZE(columns)];
        if (fields_read(line, values, ARRAY_SIZE(values)) < DISK_COMMON_COLUMNS)
            continue;
        struct roster_entry *entry = roster_at(roster, count, name);
        if (!entry)
            continue;
        count++;
        if (!entry->kind)
            entry->kind = kind_of(*entry);
        for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
            values[i] *= columns[i].scale > 0 ? columns[i].scale : 1;
        sink->take(sink->context, (const char *const[]){entry->name, entry->kind}, values);
    }
    return count > 0 ? 0 : probe_nothing(err, "the node has no block device");
}

const struct probe iostat_probe = {
    .table = {"iostat", TABLE_COLUMNS(columns), .labels = {"device", "kind"},
              .help = "Requests, bytes and busy time of each block device"},
    .source = PATH ", /sys/block",
    .tried = TRIED_ON_HARDWARE,
    .open = iostat_open,
    .read = iostat_read,
    .close = roster_close,
};
