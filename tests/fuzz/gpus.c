#include "tests/fuzz/support/root.h"

#include "sampler/gpu/claim.h"

#include <stdio.h>

#define DEVICE "sys/class/drm/card0/device/"

static const char *const paths[] = {"gres.conf", DEVICE "uevent", DEVICE "product_name",
                                    DEVICE "unique_id", DEVICE "gpu_busy_percent"};

static void try_claim(const char *text, bool under_slurm, const struct gpu_devices *devices,
                      const struct gres_gpus *listed)
{
    char *env[3] = {0};
    REQUIRE(asprintf(&env[0], "CUDA_VISIBLE_DEVICES=%s", text) > 0);
    REQUIRE(asprintf(&env[1], "SLURM_STEP_GPUS=%s", text) > 0);
    struct gpu_claim claim = {.under_slurm = under_slurm};
    gpu_claim_add(&claim, env, false);
    REQUIRE(gpu_claim_count(&claim) <= GPU_MAX_HELD);
    for (size_t i = 0; i < claim.name_count; i++) {
        enum gpu_match how;
        REQUIRE(claim.names[i].number >= 0 || *claim.names[i].uuid);
        REQUIRE(gpu_claim_match(&claim.names[i], devices, listed, &how) < (int)devices->count);
    }
    free(env[0]);
    free(env[1]);
}

/* The input stands for gres.conf, for an AMD card's files, and for a list of GPUs. */
void fuzz_one(char *text, size_t size)
{
    static const struct gpu_devices none;
    struct gres_gpus listed = {0};
    struct errtext why_not;
    char conf[64];
    root_link(paths, ARRAY_SIZE(paths));
    root_set_input(text, size);
    snprintf(conf, sizeof(conf), "%s/slurm.conf", source_get_root());
    /* With a path, an Include could lead out of the made-up tree. */
    if (!strcasestr(text, "include") || !strchr(text, '/'))
        gres_read(&listed, conf, "n1");
    REQUIRE(listed.count <= GRES_MAX_GPUS);
    struct gpu_devices *devices = gpu_open(&amdgpu_driver, &why_not);
    if (devices) {
        double values[GPU_COLUMN_COUNT];
        gpu_read(devices, 0, values);
        REQUIRE(!(values[GPU_UTILIZATION] < 0) && !(values[GPU_UTILIZATION] > 1));
    }
    try_claim(text, true, devices ? devices : &none, &listed);
    try_claim(text, false, devices ? devices : &none, &listed);
    gpu_close(devices);
}
