/* reporting.h - what the commands that report from the database share. */
#ifndef REPORTING_H
#define REPORTING_H

#include "common/settings_options.h"
#include "reporter/render/page.h"

/* For a table of struct cli_option. */
/* clang-format off */
/* owner has the members settings and json. */
#define REPORTING_OPTIONS(owner) \
    SETTINGS_OPTIONS(&(owner)->settings), {"json", .flag = &(owner)->json}
/* The server passes on the cluster that its client's nomad.toml names. */
#define REPORTING_OWN_CLUSTER(owner) {"own-cluster", .text = &(owner)->settings.cluster}
/* clang-format on */

typedef void reporting_print_f(const struct page *page, const cJSON *document);

/* Print the document, as JSON if print is NULL, and free it; or, if it is NULL, complain of err.
 * Returns the status to exit with. */
int reporting_finish(cJSON *document, reporting_print_f *print, const struct errtext *err);

#endif
