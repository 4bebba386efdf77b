/* hangfs.c - a file system that behaves like a home directory whose server is gone.
 *
 *   hangfs [--uninterruptible] DIR
 *
 * DIR can be entered, listed and stat'ed, but whoever looks up or creates a name in it blocks until
 * a signal comes. With --uninterruptible not even SIGKILL frees them. The kernel lets one caller
 * into a directory at a time, so others queue behind the first, uninterruptibly in either case.
 *
 * It stays in the foreground and prints each name that it blocks on. SIGTERM unmounts it and frees
 * every caller. */
#include "config.h"

#define FUSE_USE_VERSION 31

#include <errno.h>
#include <fuse_lowlevel.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool uninterruptible;

static void give_up(fuse_req_t request, void *unused)
{
    (void)unused;
    fuse_reply_err(request, EINTR);
}

/* A caller waits for as long as its request has no reply. */
static void hang(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    (void)parent;
    printf("blocked on %s\n", name);
    fflush(stdout);
    if (uninterruptible)
        return;
    if (fuse_req_interrupted(request))
        give_up(request, NULL);
    else
        fuse_req_interrupt_func(request, give_up, NULL);
}

static void hang_in_mkdir(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode)
{
    (void)mode;
    hang(request, parent, name);
}

static void hang_in_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
                           struct fuse_file_info *file)
{
    (void)file;
    hang_in_mkdir(request, parent, name, mode);
}

static void describe_root(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
    (void)file;
    const struct stat root = {.st_ino = inode, .st_mode = S_IFDIR | 0777, .st_nlink = 2};
    fuse_reply_attr(request, &root, 3600);
}

static void list_nothing(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                         struct fuse_file_info *file)
{
    (void)inode, (void)size, (void)offset, (void)file;
    fuse_reply_buf(request, NULL, 0);
}

static const struct fuse_lowlevel_ops operations = {
    .lookup = hang,
    .mkdir = hang_in_mkdir,
    .create = hang_in_create,
    .getattr = describe_root,
    .readdir = list_nothing,
};

static int serve(struct fuse_session *session, const char *dir)
{
    if (fuse_set_signal_handlers(session) != 0 || fuse_session_mount(session, dir) != 0)
        return 1;
    const int result = fuse_session_loop(session);
    fuse_session_unmount(session);
    return result < 0;
}

int main(int argc, char **argv)
{
    uninterruptible = argc == 3 && strcmp(argv[1], "--uninterruptible") == 0;
    if (argc != 2 + uninterruptible || argv[argc - 1][0] == '-') {
        fputs("usage: hangfs [--uninterruptible] DIR\n", stderr);
        return 2;
    }
    /* By default only root may let other users in. */
    char *options[] = {argv[0], "-ofsname=hangfs", "-oallow_other"};
    struct fuse_args args = FUSE_ARGS_INIT(geteuid() == 0 ? 3 : 2, options);
    struct fuse_session *session = fuse_session_new(&args, &operations, sizeof(operations), NULL);
    fuse_opt_free_args(&args);
    if (!session)
        return 1;
    const int status = serve(session, argv[argc - 1]);
    fuse_session_destroy(session);
    return status;
}
