#include "config.h"

#include "common/toml.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>
#include <sys/resource.h>
#include <sys/stat.h>
#include <toml++/toml.h>
#include <unistd.h>
#include <vector>

extern "C" {
#include "common/errtext.h"
}

namespace
{

/* Deeper values become TOML_OTHER, which bounds the recursion. */
constexpr int max_depth = 16;

long levels_in_stack(rlim_t bytes_each)
{
    rlimit stack = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_STACK, &stack);
    return static_cast<long>(std::min<rlim_t>(LONG_MAX, stack.rlim_cur / bytes_each));
}

/* Each dot of a key nests a table, and toml++ recurses through those with no limit of its own. */
long max_dots()
{
    return std::min(10000L, levels_in_stack(512));
}

/* Its limit on nested brackets is compiled in, and too high for a small stack. */
long max_brackets()
{
    const long levels = levels_in_stack(4096);
    return levels < TOML_MAX_NESTED_VALUES ? levels : LONG_MAX;
}

long count_any(std::istream &file, std::string_view marks)
{
    const long count = std::count_if(std::istreambuf_iterator<char>(file), {},
                                     [&](char c) { return marks.find(c) != marks.npos; });
    file.seekg(0);
    return count;
}

template <typename T> T *allocated(T *memory)
{
    return memory ? memory : throw std::bad_alloc();
}

void convert(toml_value &value, const toml::node &node, int depth);

toml_value &add_item(toml_value &parent, size_t total, const toml::source_region &source)
{
    if (!parent.items)
        parent.items = allocated(static_cast<toml_value *>(calloc(total, sizeof(toml_value))));
    parent.items[parent.count].line = source.begin.line;
    return parent.items[parent.count++];
}

void convert_table(toml_value &value, const toml::table &table, int depth)
{
    std::vector<std::pair<const toml::key *, const toml::node *>> entries;
    for (const auto &[key, node] : table)
        entries.emplace_back(&key, &node);
    std::sort(entries.begin(), entries.end(), [](const auto &a, const auto &b) {
        return a.first->source().begin < b.first->source().begin;
    });
    for (const auto &[key, node] : entries) {
        toml_value &item = add_item(value, entries.size(), key->source());
        item.key = allocated(strdup(key->data()));
        convert(item, *node, depth + 1);
    }
}

void convert(toml_value &value, const toml::node &node, int depth)
{
    value.type = TOML_OTHER;
    value.number = NAN;
    if (const auto *const text = node.as_string()) {
        /* As one of C's, it would be cut short. */
        if (text->get().find('\0') != std::string::npos)
            return;
        value.type = TOML_TEXT;
        value.text = allocated(strdup(text->get().c_str()));
    } else if (node.is_number()) {
        value.type = TOML_NUMBER;
        value.number = node.value<double>().value_or(NAN);
    } else if (node.is_boolean()) {
        value.type = TOML_FLAG;
        value.flag = node.value_or(false);
    } else if (node.is_date() || node.is_date_time()) {
        std::ostringstream date;
        date << toml::node_view(node);
        value.type = TOML_DATE;
        value.text = allocated(strdup(date.str().c_str()));
    } else if (node.is_array() && depth < max_depth) {
        value.type = TOML_LIST;
        for (const auto &item : *node.as_array())
            convert(add_item(value, node.as_array()->size(), item.source()), item, depth + 1);
    } else if (node.is_table() && depth < max_depth) {
        value.type = TOML_TABLE;
        convert_table(value, *node.as_table(), depth);
    }
}

const char *hint_for(std::string_view complaint)
{
    const auto says = [&](const char *words) { return complaint.find(words) != complaint.npos; };
    if (says("escape sequence"))
        return "; put text with backslashes in 'single quotes'";
    if (says("utf-8"))
        return "; save the file as UTF-8";
    /* The library guesses a bare word's type from its first letter: "no" is a misspelt "nan". */
    if (says("parsing value") || says("parsing boolean") || says("parsing floating-point"))
        return "; a value is a plain number, true, false, or text in straight quotes";
    return "";
}

} // namespace

int toml_read(struct toml_value *root, const char *path, int max_kib, struct errtext *err)
{
    *root = toml_value{};
    struct stat status;
    if (stat(path, &status) != 0 || euidaccess(path, R_OK) != 0)
        return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > off_t{max_kib} * 1024)
        return errtext_set(err, "%s is not a plain file of at most %d KiB", path, max_kib);
    try {
        std::ifstream file(path);
        if (!file)
            return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
        if (count_any(file, ".") > max_dots())
            return errtext_set(err, "%s has more than %ld dots, which could nest too deeply", path,
                               max_dots());
        if (count_any(file, "[{") > max_brackets())
            return errtext_set(err,
                               "%s has more than %ld opening brackets, which could nest too deeply "
                               "for \"ulimit -s\"",
                               path, max_brackets());
        convert(*root, toml::parse(file, std::string_view(path)), 0);
        return 0;
    } catch (const toml::parse_error &error) {
        return errtext_set(err, "%s:%u: %s%s", path, error.source().begin.line, error.what(),
                           hint_for(error.what()));
    } catch (const std::exception &error) {
        return errtext_set(err, "%s: %s", path, error.what());
    }
}

void toml_clear(struct toml_value *value)
{
    std::for_each(value->items, value->items + value->count, [](auto &item) { toml_clear(&item); });
    free(value->items);
    free(value->key);
    free(value->text);
    *value = toml_value{};
}

struct toml_value *toml_take(const struct toml_value *table, const char *key)
{
    toml_value *found = nullptr;
    for (size_t i = 0; table && table->type == TOML_TABLE && i < table->count; i++) {
        toml_value &item = table->items[i];
        if (found ? strcmp(item.key, key) == 0 : strcasecmp(item.key, key) == 0)
            found = &item;
    }
    if (found)
        found->taken = true;
    return found;
}
