#include "config.h"

#include "collector/system/history.h"
#include "collector/system/shared.h"
#include "collector/system/system.h"
#include "common/files.h"
#include "probes/source.h"

#include <unistd.h>

enum {
    RUNNING,
    BLOCKED,
    LOAD_1,
    LOAD_5,
    LOAD_15,
    FREE,
    BUFFERS,
    CACHED,
    SWAP_USED,
    FIRST_RATE,
    SWAP_IN = FIRST_RATE,
    SWAP_OUT,
    PAGED_IN,
    PAGED_OUT,
    MAJOR_FAULTS,
    INTERRUPTS,
    SWITCHES,
    COLUMNS
};

static const struct column columns[COLUMNS] = {
    [RUNNING] = {"running", "count", GAUGE, .help = "Tasks on a CPU or waiting for one, but ours"},
    [BLOCKED] = {"blocked", "count", GAUGE, .help = "Tasks waiting for I/O"},
    [LOAD_1] = {"load_1", "count", GAUGE, .help = "Load average over a minute"},
    [LOAD_5] = {"load_5", "count", GAUGE, .help = "Over 5 minutes"},
    [LOAD_15] = {"load_15", "count", GAUGE, .help = "Over 15 minutes"},
    [FREE] = {"free_bytes", "bytes", GAUGE, .help = "Memory not in use at all"},
    [BUFFERS] = {"buffers_bytes", "bytes", GAUGE, .help = "Cache of block devices"},
    [CACHED] = {"cached_bytes", "bytes", GAUGE, .help = "Page cache and reclaimable slab"},
    [SWAP_USED] = {"swap_used_bytes", "bytes", GAUGE, .help = "Swap space in use"},
    [SWAP_IN] = {"swap_in_bytes_per_second", "bytes/s", GAUGE, .help = "Read from swap"},
    [SWAP_OUT] = {"swap_out_bytes_per_second", "bytes/s", GAUGE, .help = "Written to swap"},
    [PAGED_IN] = {"paged_in_bytes_per_second", "bytes/s", GAUGE, .help = "Read from block devices"},
    [PAGED_OUT] = {"paged_out_bytes_per_second", "bytes/s", GAUGE,
                   .help = "Written to block devices"},
    [MAJOR_FAULTS] = {"major_faults_per_second", "count/s", GAUGE,
                      .help = "Page faults that waited for storage"},
    [INTERRUPTS] = {"interrupts_per_second", "count/s", GAUGE, .help = "Interrupts"},
    [SWITCHES] = {"context_switches_per_second", "count/s", GAUGE, .help = "Context switches"},
};

static const struct table table = {"vmstat", TABLE_COLUMNS(columns),
                                   .help = "Run queue, memory and paging"};

struct vmstat {
    struct shared_reader stat, meminfo;
    struct source_text paging;
    int loadavg_fd;
    double page_bytes;
    double time, before[COLUMNS]; /* of the last reading, with counters in place of the rates */
};

static void read_load(struct vmstat *vmstat, double *values)
{
    char text[128], *next = text;
    source_read(&vmstat->loadavg_fd, text, sizeof(text), "/proc/loadavg");
    for (size_t i = LOAD_1; i <= LOAD_15; i++) {
        const char *start = next;
        const double load = strtod(start, &next);
        values[i] = next > start && load >= 0 ? load : UNKNOWN;
    }
}

static int read_raw(struct vmstat *vmstat, double now, double *values, struct errtext *note)
{
    const char *stat = shared_read(&vmstat->stat, now, note);
    const char *meminfo = stat ? shared_read(&vmstat->meminfo, now, note) : NULL;
    if (!meminfo)
        return -1;
    const char *paging = source_read_all(&vmstat->paging, "/proc/vmstat", note);
    if (!paging)
        return -1;
    const double running = source_value(stat, "procs_running");
    values[RUNNING] = running >= 1 ? running - 1 : running;
    values[BLOCKED] = source_value(stat, "procs_blocked");
    values[INTERRUPTS] = source_value(stat, "intr");
    values[SWITCHES] = source_value(stat, "ctxt");
    values[FREE] = source_value(meminfo, "MemFree") * KIB;
    values[BUFFERS] = source_value(meminfo, "Buffers") * KIB;
    values[CACHED] =
        (source_value(meminfo, "Cached") + source_value(meminfo, "SReclaimable")) * KIB;
    values[SWAP_USED] =
        (source_value(meminfo, "SwapTotal") - source_value(meminfo, "SwapFree")) * KIB;
    values[SWAP_IN] = source_value(paging, "pswpin") * vmstat->page_bytes;
    values[SWAP_OUT] = source_value(paging, "pswpout") * vmstat->page_bytes;
    values[PAGED_IN] = source_value(paging, "pgpgin") * KIB;
    values[PAGED_OUT] = source_value(paging, "pgpgout") * KIB;
    values[MAJOR_FAULTS] = source_value(paging, "pgmajfault");
    read_load(vmstat, values);
    return 0;
}

static int vmstat_gather(void *state, double now, const struct row_sink *sink, struct errtext *note)
{
    struct vmstat *vmstat = state;
    double values[COLUMNS] = {0};
    if (read_raw(vmstat, now, values, note) != 0)
        return -1;
    const double seconds = now - vmstat->time;
    vmstat->time = now;
    /* Each by itself: the sum of interrupts falls when a device takes its own away. */
    for (size_t i = FIRST_RATE; i < COLUMNS; i++) {
        const double gain = values[i] - vmstat->before[i];
        vmstat->before[i] = values[i];
        values[i] = gain >= 0 ? ratio(gain, seconds) : UNKNOWN;
    }
    if (known(seconds))
        sink->take(sink->context, &table, seconds, NULL, values);
    else
        errtext_set(note, HISTORY_FIRST_READING);
    return 0;
}

static void *vmstat_open(const struct gatherer *gatherer, const struct settings *settings,
                         struct errtext *why_not)
{
    (void)gatherer, (void)settings;
    struct vmstat *vmstat = malloc(sizeof(*vmstat));
    if (!vmstat) {
        errtext_set(why_not, "out of memory");
        return NULL;
    }
    *vmstat = (struct vmstat){.paging = SOURCE_TEXT_CLOSED,
                              .loadavg_fd = -1,
                              .page_bytes = (double)sysconf(_SC_PAGESIZE),
                              .time = UNKNOWN};
    shared_join(&vmstat->stat, SHARED_STAT);
    shared_join(&vmstat->meminfo, SHARED_MEMINFO);
    return vmstat;
}

static void vmstat_close(void *state)
{
    struct vmstat *vmstat = state;
    shared_leave(&vmstat->stat);
    shared_leave(&vmstat->meminfo);
    source_text_close(&vmstat->paging);
    files_close(&vmstat->loadavg_fd);
    free(vmstat);
}

const struct gatherer vmstat_gatherer = {
    .name = "vmstat",
    .tables = SYSTEM_TABLES(&table),
    .has_rates = true,
    .open = vmstat_open,
    .gather = vmstat_gather,
    .close = vmstat_close,
};
