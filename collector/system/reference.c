#include "config.h"

#include "collector/source.h"
#include "collector/system/reference.h"
#include "collector/tree/summaries.h"
#include "common/record/markdown.h"

static bool is_described_by_probe(const struct gatherer *gatherer)
{
    const struct probe *probe = probe_named(gatherer->name);
    return (gatherer->probe && !gatherer->derive) ||
           (probe && gatherer->tables[0] == &probe->table);
}

void system_print_reference(void)
{
    fputs("\n## A node's tables\n\n"
          "What the collector stores. Every row also has `time`, `cluster`, `node` and `seconds`.\n"
          "These have their probe's columns, with each counter `NAME` as `NAME_per_second`:\n",
          stdout);
    const struct gatherer *gatherer;
    const char *lead = "";
    for (size_t i = 0; (gatherer = gatherer_at(i)); i++) {
        if (is_described_by_probe(gatherer)) {
            printf("%s[%s](#%s)", lead, gatherer->name, gatherer->name);
            lead = ", ";
        }
    }
    puts(".");
    for (size_t i = 0; (gatherer = gatherer_at(i)); i++) {
        for (const struct table *const *table = gatherer->tables; *table; table++) {
            if (!is_described_by_probe(gatherer))
                markdown_print_table(*table);
        }
    }
    const struct summary *summary;
    for (size_t i = 0; (summary = summary_at(i)); i++) {
        if (summary->table)
            markdown_print_table(summary->table);
    }
}
