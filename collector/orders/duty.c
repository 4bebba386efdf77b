#include "config.h"

#include "collector/orders/duty.h"
#include "collector/orders/file.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/text.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { LOOK_SECONDS = 60, BLIND_LOOK_SECONDS = 1 };

static void forget_orders(struct duty *duty)
{
    orders_clear(&duty->orders);
    cJSON_Delete(duty->document);
    duty->document = NULL;
}

/* Returns 0, also if there is no file, or -1. */
static int load(struct duty *fresh, const struct plan *plan, struct errtext *err)
{
    fresh->document = orders_file_read(plan->settings.spool, err);
    /* A spool that cannot be entered is the spool collector's to report. */
    if (!fresh->document)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? 0 : -1;
    if (orders_parse(&fresh->orders, fresh->document, err) != 0)
        return errtext_set(err, "%s/" ORDERS_FILE ": %s", plan->settings.spool, err->text);
    orders_keep_for_node(&fresh->orders, plan->place.cluster, plan->place.node);
    return 0;
}

/* A site's probe may be installed on some nodes only. */
static void check_probes(const struct orders *orders, const struct plan *plan,
                         struct errtext *trouble)
{
    trouble->text[0] = '\0';
    for (size_t i = 0; i < orders->count; i++) {
        const char *name = orders->list[i].probe;
        const struct task *task = plan_find(plan, name);
        if (orders->list[i].action == ACTION_ENABLE && (!task || task_is_chore(task)))
            errtext_set(trouble, "an order asks for %s, which is no probe of this node", name);
    }
}

static void read_orders(struct duty *duty, const struct plan *plan)
{
    struct duty fresh = {0};
    struct errtext trouble;
    if (load(&fresh, plan, &trouble) == 0) {
        forget_orders(duty);
        duty->document = fresh.document;
        duty->orders = fresh.orders;
        duty->hub_lead = orders_file_hub_time(fresh.document) - clock_now();
        check_probes(&duty->orders, plan, &trouble);
    } else {
        forget_orders(&fresh);
        errtext_set(&trouble, "%s; the orders stay as they were", trouble.text);
    }
    if (*trouble.text && !same(trouble.text, duty->complaint.text))
        text_complain("%s", trouble.text);
    duty->complaint = trouble;
    duty->due = 0;
}

void duty_begin(struct duty *duty, const struct plan *plan)
{
    files_close(&duty->watch_fd);
    duty->look_due = 0;
    duty->bulletin.due = 0;
    read_orders(duty, plan);
}

static struct task_order to_task_order(const struct order *order)
{
    if (!order)
        return (struct task_order){0};
    if (order->action == ACTION_DISABLE)
        return (struct task_order){.enabled = CHOICE_NO};
    return (struct task_order){.enabled = CHOICE_YES,
                               .interval = known_or(order->interval, 0),
                               .is_whole = !order->is_reduced};
}

bool duty_apply(const struct duty *duty, struct task *task, double now)
{
    if (task_is_chore(task))
        return false;
    const struct task_order old = task->order;
    task->order = to_task_order(orders_in_force(&duty->orders, task->name, now + duty->hub_lead));
    if (old.enabled == CHOICE_UNSET)
        task->is_on_by_itself = task->is_on;
    task->is_on = task->order.enabled == CHOICE_UNSET ? task->is_on_by_itself
                                                      : task->order.enabled == CHOICE_YES;
    return task->order.enabled != old.enabled || task->order.interval != old.interval;
}

void duty_announce(const struct task *task)
{
    if (task->order.enabled == CHOICE_UNSET)
        text_complain("%s: its order has ended%s", task->name,
                      task->is_on ? "" : ", and it is off again");
    else if (task->order.interval > 0)
        text_complain("%s: every %g s, by order", task->name, task->order.interval);
    else
        text_complain("%s: %s, by order", task->name, task->is_on ? "on" : "off");
}

void duty_await_next_end(struct duty *duty, double now)
{
    duty->due = orders_next_end(&duty->orders, now + duty->hub_lead) - duty->hub_lead;
}

void duty_apply_once(struct plan *plan)
{
    struct duty duty = {0};
    read_orders(&duty, plan);
    for (size_t i = 0; i < plan->task_count; i++)
        duty_apply(&duty, &plan->tasks[i], clock_now());
    forget_orders(&duty);
}

/* Returns whether a change may have gone unseen: the path is new, or cannot be watched. */
static bool renew_watch(struct duty *duty, const char *path, uint32_t events)
{
    const int old = duty->watch_fd < 0 ? -1 : duty->watch;
    if (duty->watch_fd < 0)
        duty->watch_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    duty->watch = inotify_add_watch(duty->watch_fd, path, events);
    return duty->watch < 0 || duty->watch != old;
}

static void look_at_spool(struct duty *duty, const struct plan *plan)
{
    if (renew_watch(duty, plan->settings.spool, IN_MOVED_TO | IN_CLOSE_WRITE | IN_DELETE))
        read_orders(duty, plan);
    duty->look_due = clock_now() + (duty->watch < 0 ? BLIND_LOOK_SECONDS : LOOK_SECONDS);
}

static bool watch_database(struct duty *duty, const struct plan *plan)
{
    return renew_watch(duty, plan->settings.database, IN_ATTRIB) && duty->watch >= 0;
}

double duty_tend(struct duty *duty, const struct plan *plan, bool has_database)
{
    if (tree_sends(&plan->tree)) {
        if (clock_now() >= duty->look_due)
            look_at_spool(duty, plan);
        return fmin(duty->due, duty->look_due);
    }
    if (!has_database)
        return duty->due;
    if (duty->look_due == 0)
        watch_database(duty, plan);
    duty->look_due = INFINITY;
    return fmin(duty->due, bulletin_tend(&duty->bulletin, plan));
}

void duty_watch(const struct duty *duty, struct pollfd watches[DUTY_WATCHES])
{
    watches[0] = (struct pollfd){.fd = duty->watch_fd, .events = POLLIN};
    watches[1] = runner_watch(&duty->bulletin.runner);
}

static void take_events(struct duty *duty, const struct plan *plan)
{
    files_drain(duty->watch_fd);
    duty->bulletin.due = 0;
    if (tree_sends(&plan->tree)) {
        /* The spool itself may be what has gone. */
        duty->look_due = 0;
        read_orders(duty, plan);
    }
}

void duty_exchange(struct duty *duty, const struct plan *plan,
                   const struct pollfd watches[DUTY_WATCHES])
{
    if (watches[0].revents)
        take_events(duty, plan);
    /* The child has just used both paths, so neither hangs. */
    if (watches[1].revents && bulletin_exchange(&duty->bulletin) && !tree_sends(&plan->tree)) {
        read_orders(duty, plan);
        if (watch_database(duty, plan))
            duty->bulletin.due = 0;
    }
}

void duty_clear(struct duty *duty)
{
    forget_orders(duty);
    files_close(&duty->watch_fd);
    runner_kill(&duty->bulletin.runner);
}
