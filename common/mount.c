#include "config.h"

#include "common/mount.h"

#include <stdio.h>

static const struct {
    enum medium medium;
    bool counted;
    const char *types; /* each between spaces */
} families[] = {
    {MEDIUM_DISK, true, " ext2 ext3 ext4 xfs btrfs f2fs jfs reiserfs vfat exfat ntfs3 bcachefs "},
    {MEDIUM_DISK, false, " zfs "},
    {MEDIUM_MEMORY, false, " tmpfs ramfs hugetlbfs rootfs "},
    {MEDIUM_NETWORK, true, " nfs nfs4 lustre ceph cifs smb3 "},
    {MEDIUM_NETWORK, false,
     " gpfs beegfs fhgfs panfs wekafs dvs pvfs2 afs 9p virtiofs gfs2 ocfs2 fuse.ceph "
     "fuse.ceph-fuse fuse.daos fuse.gcsfuse fuse.glusterfs fuse.juicefs fuse.mfs fuse.quobyte "
     "fuse.rclone fuse.s3fs fuse.sshfs "},
    {MEDIUM_NONE, false,
     " proc sysfs devtmpfs devpts cgroup cgroup2 cpuset mqueue debugfs tracefs securityfs "
     "selinuxfs configfs efivarfs pstore bpf nsfs binfmt_misc fusectl rpc_pipefs autofs "},
};

void mount_classify(struct mount *mount)
{
    char word[40];
    mount->medium = same(mount->source, "cvmfs2") ? MEDIUM_NETWORK : MEDIUM_UNKNOWN;
    snprintf(word, sizeof(word), " %s ", mount->type);
    for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
        if (!strchr(mount->type, ' ') && strstr(families[i].types, word)) {
            mount->medium = families[i].medium;
            mount->counted = families[i].counted;
        }
    }
}

bool mount_leads_to(const char *point, const char *path)
{
    const char *rest = after_prefix(path, point);
    return rest && (*rest == '\0' || *rest == '/' || same(point, "/"));
}
