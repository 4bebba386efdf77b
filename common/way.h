/* way.h - reaching a place that an admin named. In a folder that others may write, a user could
 * leave a link on the way to it, so root follows only root's links. Uses libc alone. */
#ifndef NOMAD_WAY_H
#define NOMAD_WAY_H

#include "common/errtext.h"

#include <stdbool.h>

/* Open a folder for reading, creating what is missing if asked to. Returns a descriptor, or -1
 * with only the reason in why. */
int way_open_folder(const char *path, bool creates, struct errtext *why);
/* For what must be opened by name, and need not exist. Returns -1 if the way has such a link now.
 */
int way_check(const char *path, struct errtext *why);

#endif
