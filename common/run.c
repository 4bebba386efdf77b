#include "config.h"

#include "common/clock.h"
#include "common/run.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

void run_begin(struct run *run, const char *scope)
{
    uint64_t token;
    if (getrandom(&token, sizeof(token), GRND_NONBLOCK) != sizeof(token))
        token = (uint64_t)(clock_now() * 1e6);
    snprintf(run->scope, sizeof(run->scope), "%s", scope);
    snprintf(run->token, sizeof(run->token), "%016llx", (unsigned long long)token);
    if (!getcwd(run->directory, sizeof(run->directory)))
        run->directory[0] = '\0';
}

int run_parse(struct run *run, const char *text)
{
    int directory_at = 0;
    *run = (struct run){0};
    if (!text || sscanf(text, "%11[a-z]:%39[a-z0-9]:%n", run->scope, run->token, &directory_at) < 2)
        return -1;
    snprintf(run->directory, sizeof(run->directory), "%s", text + directory_at);
    const bool known_scope = same(run->scope, SCOPE_BATCH) || same(run->scope, SCOPE_SRUN) ||
                             same(run->scope, SCOPE_SALLOC) || same(run->scope, SCOPE_STEPS) ||
                             same(run->scope, SCOPE_COMMAND);
    return known_scope && directory_at > 0 ? 0 : -1;
}

void run_format(const struct run *run, char text[RUN_MAX_TEXT])
{
    snprintf(text, RUN_MAX_TEXT, "%s:%s:%s", run->scope, run->token, run->directory);
}

socklen_t run_notes_address(const struct run *run, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    /* Abstract, so that it is reachable from a job's private /tmp and leaves no file. */
    const int length =
        snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "nomad/%s", run->token);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}
