/* list.c - every aspect, in the order in which they add, judge and print. */
#include "config.h"

#include "reporter/aspects/aspect.h"

extern const struct aspect time_spent_aspect, programs_aspect, phases_aspect, shortage_aspect,
    cores_aspect, numa_aspect, energy_aspect, gpus_aspect, filesystems_aspect, stall_aspect,
    storage_aspect, network_aspect, mpi_aspect, monitor_aspect;

const struct aspect *const aspect_list[] = {
    &time_spent_aspect, &programs_aspect, &phases_aspect, &shortage_aspect,    &cores_aspect,
    &numa_aspect,       &energy_aspect,   &gpus_aspect,   &filesystems_aspect, &stall_aspect,
    &storage_aspect,    &network_aspect,  &mpi_aspect,    &monitor_aspect,     NULL};
