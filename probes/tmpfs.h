/* tmpfs.h - how much the node's shared memory, which includes files in /dev/shm, has grown. */
#ifndef TMPFS_H
#define TMPFS_H

struct tmpfs_watch {
    int fd;
    double lowest_bytes;
};

void tmpfs_watch_init(struct tmpfs_watch *watch);
void tmpfs_watch_clear(struct tmpfs_watch *watch);
/* Bytes above the lowest reading so far, or UNKNOWN. */
double tmpfs_watch_growth(struct tmpfs_watch *watch);

#endif
