#include "config.h"

#include "common/json.h"
#include "common/net/credential.h"
#include "common/text.h"
#include "reporter/web/check.h"
#include "reporter/web/gates.h"

#include <errno.h>
#include <grp.h>
#include <libgen.h>
#include <unistd.h>

int check_munged(const struct web_settings *settings, struct errtext *err)
{
    char *credential = credential_make(settings->munge_socket, "", err);
    const int result = credential ? 0 : -1;
    free(credential);
    return result;
}

int check_database(const struct web_settings *settings, struct errtext *err)
{
    if (euidaccess(settings->site.database, R_OK) == 0)
        return 0;
    return errtext_set(err, "cannot read the database %s: %s; until then every report fails",
                       settings->site.database, strerror(errno));
}

static int check_socket_folder(const struct web_settings *settings, struct errtext *err)
{
    char path[PATH_MAX];
    memcpy(path, settings->proxy_socket, sizeof(path));
    const char *folder = dirname(path);
    if (!*settings->proxy_socket || euidaccess(folder, W_OK | X_OK) == 0)
        return 0;
    return errtext_set(err, "cannot make the proxy's socket in %s: %s", folder, strerror(errno));
}

static void warn(cJSON *warnings, const struct errtext *what, const char *fix)
{
    cJSON *warning = json_append_object(warnings);
    json_add_text(warning, "text", what->text);
    json_add_text(warning, "fix", fix);
}

static void add_warnings(const struct web_settings *settings, cJSON *warnings)
{
    struct errtext err;
    if (check_munged(settings, &err) != 0)
        warn(warnings, &err, "start munged, or set munge_socket under [server]");
    if (check_socket_folder(settings, &err) != 0)
        warn(warnings, &err, "create that folder; nomad-server.service creates /run/nomad-server");
    if (*settings->admin_group && !getgrnam(settings->admin_group)) {
        errtext_set(&err, "admin_group \"%s\" is no group's name", settings->admin_group);
        warn(warnings, &err, "correct it under [server]");
    }
    if (settings->allow_plain_http) {
        errtext_set(&err, "allow_plain_http lets whoever can read the network act as any visitor");
        warn(warnings, &err, "set certificate and key under [server] in its place");
    }
}

int check_print(const struct web_settings *settings)
{
    struct errtext err;
    /* One nomad.toml may serve every host, and only the database's needs the rest. */
    const bool serves_here = check_database(settings, &err) == 0;
    if (serves_here && gates_try(settings, &err) != 0)
        return text_complain("%s", err.text);
    cJSON *document = cJSON_CreateObject();
    json_add_text(document, "listen", serves_here ? settings->listen : NULL);
    cJSON *warnings = cJSON_AddArrayToObject(document, "warnings");
    if (serves_here)
        add_warnings(settings, warnings);
    const int status = json_print(document);
    cJSON_Delete(document);
    return status;
}
