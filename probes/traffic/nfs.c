#include "config.h"

#include "common/files.h"
#include "probes/source.h"
#include "probes/traffic/fields.h"
#include "probes/traffic/guarded.h"
#include "probes/traffic/traffic.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>

#define MILLISECOND 1e-3
#define NO_MOUNT "the node has no NFS mount"
enum { MAX_STATS_MIB = 64 };

static const struct column columns[NFS_COLUMNS] = {
    [NFS_AGE] = {"age_seconds", "seconds", GAUGE, .help = "How long the counters have run"},
    [NFS_READ_BYTES] = {"read_bytes", "bytes", COUNTER,
                        .help = "Read by programs, from the page cache or not"},
    [NFS_WRITE_BYTES] = {"write_bytes", "bytes", COUNTER, .help = "Written by programs"},
    [NFS_SERVER_READ_BYTES] = {"server_read_bytes", "bytes", COUNTER,
                               .help = "Fetched from the server"},
    [NFS_SERVER_WRITE_BYTES] = {"server_write_bytes", "bytes", COUNTER,
                                .help = "Sent to the server"},
    [NFS_OPERATIONS] = {"operations", "count", COUNTER, .help = "Requests of every kind"},
    [NFS_READS] = {"reads", "count", COUNTER, .help = "READ requests"},
    [NFS_WRITES] = {"writes", "count", COUNTER, .help = "WRITE requests"},
    [NFS_RETRANSMITS] = {"retransmits", "count", COUNTER, .help = "Times that one was sent again"},
    [NFS_TIMEOUTS] = {"timeouts", "count", COUNTER,
                      .help = "Major time-outs, logged as \"server not responding\""},
    [NFS_ROUND_TRIP] = {"round_trip_seconds", "seconds", COUNTER,
                        .help = "From sending to the reply, added up over all requests"},
    [NFS_READ_ROUND_TRIP] = {"read_round_trip_seconds", "seconds", COUNTER,
                             .help = "The same for READ"},
    [NFS_WRITE_ROUND_TRIP] = {"write_round_trip_seconds", "seconds", COUNTER,
                              .help = "The same for WRITE"},
};

struct nfs {
    FILE *stats;
    int changes_fd; /* /proc/self/mounts, which tells poll() of each new mount */
    bool none_mounted;
};

struct mount {
    char heading[2 * PATH_MAX];
    const char *labels[3]; /* point into heading; NULL unless this is NFS */
    bool in_operations;
    double values[NFS_COLUMNS];
};

/* "device EXPORT mounted on MOUNT with fstype TYPE statvers=1.1" */
static void begin_mount(struct mount *mount, const char *line)
{
    snprintf(mount->heading, sizeof(mount->heading), "%s", line);
    char *rest = mount->heading, *words[8];
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        words[i] = fields_next_word(&rest);
    const bool is_nfs =
        same(words[6], "fstype") && (same(words[7], "nfs") || same(words[7], "nfs4"));
    mount->labels[0] = is_nfs ? fields_unescape(words[4]) : NULL;
    mount->labels[1] = fields_unescape(words[1]);
    mount->labels[2] = words[7];
    mount->in_operations = false;
    for (size_t i = 0; i < NFS_COLUMNS; i++)
        mount->values[i] = UNKNOWN;
}

static void parse_bytes(double *values, const char *text)
{
    enum { READ, WRITTEN, DIRECT_READ, DIRECT_WRITTEN, FETCHED, STORED, FIELDS };
    double fields[FIELDS];
    fields_read(text, fields, FIELDS);
    values[NFS_READ_BYTES] = fields[READ] + fields[DIRECT_READ];
    values[NFS_WRITE_BYTES] = fields[WRITTEN] + fields[DIRECT_WRITTEN];
    values[NFS_SERVER_READ_BYTES] = fields[FETCHED];
    values[NFS_SERVER_WRITE_BYTES] = fields[STORED];
}

static void parse_operation(double *values, const char *name, const char *text)
{
    enum { COUNT, SENDS, MAJOR_TIMEOUTS, BYTES_OUT, BYTES_IN, QUEUED_MS, ROUND_TRIP_MS, FIELDS };
    double fields[FIELDS];
    if (fields_read(text, fields, FIELDS) < FIELDS)
        return;
    const double seconds = fields[ROUND_TRIP_MS] * MILLISECOND;
    values[NFS_OPERATIONS] = add_known(values[NFS_OPERATIONS], fields[COUNT]);
    /* A request that was given up before it was sent counts as an operation only. */
    values[NFS_RETRANSMITS] =
        add_known(values[NFS_RETRANSMITS], fmax(fields[SENDS] - fields[COUNT], 0));
    values[NFS_TIMEOUTS] = add_known(values[NFS_TIMEOUTS], fields[MAJOR_TIMEOUTS]);
    values[NFS_ROUND_TRIP] = add_known(values[NFS_ROUND_TRIP], seconds);
    if (same(name, "READ:")) {
        values[NFS_READS] = fields[COUNT];
        values[NFS_READ_ROUND_TRIP] = seconds;
    } else if (same(name, "WRITE:")) {
        values[NFS_WRITES] = fields[COUNT];
        values[NFS_WRITE_ROUND_TRIP] = seconds;
    }
}

static void parse_line(struct mount *mount, char *line)
{
    const char *name = fields_next_word(&line);
    if (mount->in_operations)
        parse_operation(mount->values, name, line);
    else if (same(name, "age:"))
        fields_read(line, &mount->values[NFS_AGE], 1);
    else if (same(name, "bytes:"))
        parse_bytes(mount->values, line);
    else if (same(name, "per-op"))
        mount->in_operations = true;
}

static size_t end_mount(const struct mount *mount, const struct probe_sink *sink)
{
    if (mount->labels[0])
        sink->take(sink->context, mount->labels, mount->values);
    return mount->labels[0] != NULL;
}

static void nfs_close(void *state)
{
    struct nfs *nfs = state;
    fclose(nfs->stats);
    files_close(&nfs->changes_fd);
    free(nfs);
}

/* Succeeds with nothing mounted, since the automounter may act on the job's first access. */
static void *nfs_open(struct errtext *why_not)
{
    int fd = guarded_open(MOUNTSTATS_PATH);
    struct nfs *nfs = fd < 0 ? NULL : calloc(1, sizeof(*nfs));
    if (nfs)
        nfs->stats = fdopen(fd, "r");
    if (!nfs || !nfs->stats) {
        errtext_set(why_not, "cannot read " MOUNTSTATS_PATH ": %s", strerror(errno));
        files_close(&fd);
        free(nfs);
        return NULL;
    }
    nfs->changes_fd = *source_get_root() ? -1 : source_open(O_RDONLY, "/proc/self/mounts");
    return nfs;
}

static bool mounts_may_have_changed(const struct nfs *nfs)
{
    return nfs->changes_fd < 0 || poll(&(struct pollfd){nfs->changes_fd, POLLPRI, 0}, 1, 0) != 0;
}

/* Line by line, since each mount takes 4 KiB and an automounter can hold hundreds. */
static int nfs_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    struct nfs *nfs = state;
    if (nfs->none_mounted && !mounts_may_have_changed(nfs))
        return probe_nothing(err, NO_MOUNT);
    struct mount mount;
    char line[sizeof(mount.heading)];
    size_t count = 0, bytes = 0;
    begin_mount(&mount, "");
    rewind(nfs->stats);
    for (bool continued = false; fgets(line, sizeof(line), nfs->stats);) {
        const bool is_rest_of_line = continued;
        continued = !strchr(line, '\n');
        bytes += continued ? sizeof(line) - 1 : strlen(line);
        if (bytes > MAX_STATS_MIB << 20)
            return errtext_set(err, "cannot read " MOUNTSTATS_PATH ": it is over %d MiB",
                               MAX_STATS_MIB);
        if (is_rest_of_line)
            continue;
        if (after_prefix(line, "device ") || after_prefix(line, "no device ")) {
            count += end_mount(&mount, sink);
            begin_mount(&mount, line);
        } else if (mount.labels[0]) {
            parse_line(&mount, line);
        }
    }
    /* The sums of a mount that was cut short would pass for a reset. */
    if (ferror(nfs->stats))
        return errtext_set(err, "cannot read " MOUNTSTATS_PATH ": %s", strerror(errno));
    nfs->none_mounted = count + end_mount(&mount, sink) == 0;
    return nfs->none_mounted ? probe_nothing(err, NO_MOUNT) : 0;
}

const struct probe nfs_probe = {
    .table = {"nfs", TABLE_COLUMNS(columns), .labels = {"mount", "export", "type"},
              .help = "Bytes, requests, round trips and retransmits of each NFS mount"},
    .source = MOUNTSTATS_PATH,
    .tried = TRIED_ON_HARDWARE,
    .open = nfs_open,
    .read = nfs_read,
    .close = nfs_close,
};
