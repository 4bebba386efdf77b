#include "config.h"

#include "reporter/commands/reporting.h"

#include "common/text.h"

int reporting_finish(cJSON *document, reporting_print_f *print, const struct errtext *err)
{
    if (!document)
        return text_complain("%s", err->text);
    const struct page page = page_of_stdout();
    int status = EXIT_SUCCESS;
    if (print)
        print(&page, document);
    else
        status = json_print(document);
    cJSON_Delete(document);
    return status;
}
