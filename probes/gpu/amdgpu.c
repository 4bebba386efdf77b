#include "config.h"

#include "common/files.h"
#include "probes/gpu/gpu.h"
#include "probes/source.h"

#include <fcntl.h>

#define DEVICE "/sys/class/drm/%s/device"

/* Where a figure has two files, the first that answers counts. */
static const struct {
    enum gpu_column column;
    bool in_hwmon;
    const char *name;
    double per_unit;
} figures[] = {
    {GPU_UTILIZATION, false, "gpu_busy_percent", 100},
    {GPU_VIDEO, false, "vcn_busy_percent", 100},
    {GPU_MEMORY, false, "mem_info_vram_used", 1},
    {GPU_MEMORY_TOTAL, false, "mem_info_vram_total", 1},
    {GPU_POWER, true, "power1_average", 1e6},
    {GPU_POWER, true, "power1_input", 1e6},
    {GPU_TEMPERATURE, true, "temp1_input", 1e3}, /* the chip's edge */
    {GPU_TEMPERATURE, true, "temp2_input", 1e3}, /* its hottest spot */
};

struct card {
    char hwmon[32];
    int fds[ARRAY_SIZE(figures)];
};

static bool is_present(void)
{
    return source_exists("/sys/module/amdgpu");
}

static bool is_numbered(const char *name, const char *prefix)
{
    const char *number = after_prefix(name, prefix);
    return number && *number && strlen(number) <= 6 && !number[strspn(number, "0123456789")];
}

static void find_numbered(char *found, size_t size, const char *card, const char *folder,
                          const char *prefix)
{
    DIR *listing = source_list(DEVICE "/%s", card, folder);
    for (const char *name; (name = files_next(listing));) {
        if (is_numbered(name, prefix))
            snprintf(found, size, "%s", name);
    }
    if (listing)
        closedir(listing);
}

static const char *read_line(char *line, size_t size, const char *card, const char *file)
{
    source_read(NULL, line, size, DEVICE "/%s", card, file);
    line[strcspn(line, "\n")] = '\0';
    return line;
}

static void copy_property(char *value, size_t size, const char *lead, const char *uevent,
                          const char *key)
{
    const char *line = strstr(uevent, key);
    const char *text = line ? line + strlen(key) : "";
    snprintf(value, size, "%s%.*s", lead, (int)strcspn(text, "\n"), text);
}

static void identify(struct gpu_identity *identity, const char *card, const char *uevent)
{
    char text[64];
    copy_property(identity->bus_id, sizeof(identity->bus_id), "", uevent, "PCI_SLOT_NAME=");
    if (!*read_line(identity->name, sizeof(identity->name), card, "product_name"))
        copy_property(identity->name, sizeof(identity->name), "AMD ", uevent, "PCI_ID=");
    /* As ROCR_VISIBLE_DEVICES takes it. */
    if (*read_line(text, sizeof(text), card, "unique_id"))
        snprintf(identity->uuid, sizeof(identity->uuid), "GPU-%s", text);
    if (*read_line(text, sizeof(text), card, "current_compute_partition") && !same(text, "SPX"))
        identity->kind = GPU_DIVIDED;
}

static void add_card(struct gpu_devices *devices, const char *name)
{
    char uevent[1024];
    source_read(NULL, uevent, sizeof(uevent), DEVICE "/uevent", name);
    struct card *card = strstr(uevent, "DRIVER=amdgpu\n") ? calloc(1, sizeof(*card)) : NULL;
    if (!card)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        card->fds[i] = -1;
    find_numbered(card->hwmon, sizeof(card->hwmon), name, "hwmon", "hwmon");
    struct gpu_device *device = &devices->items[devices->count++];
    device->handle = card;
    snprintf(device->files[0], sizeof(device->files[0]), "%s", name);
    find_numbered(device->files[1], sizeof(device->files[1]), name, "drm", "renderD");
    identify(&device->identity, name, uevent);
}

static int by_bus_id(const void *left, const void *right)
{
    const struct gpu_device *a = left, *b = right;
    return strcmp(a->identity.bus_id, b->identity.bus_id);
}

static int open_devices(struct gpu_devices *devices, struct errtext *why_not)
{
    DIR *listing = source_list("/sys/class/drm");
    for (const char *name; devices->count < GPU_MAX_DEVICES && (name = files_next(listing));) {
        if (is_numbered(name, "card"))
            add_card(devices, name);
    }
    if (listing)
        closedir(listing);
    qsort(devices->items, devices->count, sizeof(devices->items[0]), by_bus_id);
    for (unsigned i = 0; i < devices->count; i++)
        devices->items[i].identity.index = i;
    return devices->count > 0 ? 0 : errtext_set(why_not, "no amdgpu card in /sys/class/drm");
}

static void read_device(const struct gpu_device *device, double values[GPU_COLUMN_COUNT])
{
    struct card *card = device->handle;
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        double *value = &values[figures[i].column];
        if (known(*value))
            continue;
        *value = figures[i].in_hwmon ? source_number(&card->fds[i], DEVICE "/hwmon/%s/%s",
                                                     device->files[0], card->hwmon, figures[i].name)
                                     : source_number(&card->fds[i], DEVICE "/%s", device->files[0],
                                                     figures[i].name);
        *value /= figures[i].per_unit;
    }
}

static void close_devices(struct gpu_devices *devices)
{
    for (size_t i = 0; i < devices->count; i++) {
        struct card *card = devices->items[i].handle;
        for (size_t figure = 0; figure < ARRAY_SIZE(figures); figure++)
            files_close(&card->fds[figure]);
        free(card);
    }
}

const struct gpu_driver amdgpu_driver = {
    .vendor = "AMD",
    .is_present = is_present,
    .open = open_devices,
    .read = read_device,
    .close = close_devices,
};
