#include "config.h"

#include "common/base.h"
#include "common/visitor.h"

static bool has_terminal;

cJSON *visitor_to_json(const struct visitor *visitor)
{
    cJSON *object = cJSON_CreateObject();
    json_add_figure(object, "uid", visitor->uid);
    json_add_text(object, "user", *visitor->name ? visitor->name : NULL);
    cJSON_AddBoolToObject(object, "admin", visitor->is_admin);
    return object;
}

static struct visitor parse(const char *text)
{
    struct visitor visitor = {.uid = VISITOR_NOBODY};
    cJSON *object = cJSON_Parse(text);
    const double uid = json_get_figure(object, "uid");
    if (uid >= 0 && uid < VISITOR_NOBODY) {
        const char *name = json_get_text(object, "user");
        visitor.uid = (uid_t)uid;
        snprintf(visitor.name, sizeof(visitor.name), "%s", name ? name : "");
        visitor.is_admin = cJSON_IsTrue(json_get(object, "admin"));
    }
    cJSON_Delete(object);
    return visitor;
}

const struct visitor *visitor_of_process(void)
{
    static struct visitor visitor;
    static bool is_read;
    const char *text = getenv(VISITOR_VARIABLE);
    if (text && !is_read) {
        visitor = parse(text);
        is_read = true;
    }
    return text ? &visitor : NULL;
}

const char *visitor_hint(const char *hint)
{
    return has_terminal || !getenv(VISITOR_VARIABLE) ? hint : "";
}

void visitor_grant_terminal(void)
{
    has_terminal = true;
}
