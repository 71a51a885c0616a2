#include "record/outside/targets.h"

#include <unistd.h>

#include "base/hash.h"
#include "os/clock.h"
#include "os/tasks.h"
#include "record/launch/agent_path.h"

/* The auxiliary vector holds addresses that the kernel chose at exec. It is zero while an exec is under way. */
static uint64_t image_of(pid_t pid) {
    uint64_t vector[128] = {0};
    size_t length = lc_read_task_file(pid, pid, "auxv", (char *)vector, sizeof vector);
    return vector[0] ? lc_hash_bytes(vector, length) : 0;
}

static bool runs_static_program(pid_t pid) {
    char *link = lc_format("/proc/%d/exe", pid), *path = realpath(link, NULL);
    bool is_static = lc_is_statically_linked(path ? path : link);
    free(path);
    free(link);
    return is_static;
}

static void close_walker(lc_target_process *target) {
    if (target->walker) lc_walker_close(target->walker);
    target->walker = NULL;
}

bool lc_target_notice_exec(const lc_targets *targets, lc_target_process *target) {
    uint64_t image = image_of(target->pid);
    if (!image || image == target->image) return target->wanted;
    target->image = image;
    target->unreadable = false;
    if (!targets->only_static) return true;
    close_walker(target);
    lc_release_paced_threads(&target->paced, &targets->session->pace);
    target->watched = false;
    target->agent_search = (lc_agent_search){0};
    target->agent_state = LC_AGENT_STARTING;
    return target->wanted = runs_static_program(target->pid);
}

lc_target_process *lc_targets_find(const lc_targets *targets, pid_t pid) {
    uint32_t entry = lc_map_get(&targets->by_pid, (uint64_t)pid);
    return entry ? targets->all.items[entry - 1] : NULL;
}

lc_target_process *lc_targets_get(lc_targets *targets, pid_t pid) {
    lc_target_process *target = lc_targets_find(targets, pid);
    if (target) return target;
    target = lc_alloc(1, sizeof *target);
    *target = (lc_target_process){.pid = pid, .wanted = !targets->only_static};
    target->was_there = !targets->has_scan && !targets->only_static;
    LC_PUSH(targets->all, target);
    *lc_map_at(&targets->by_pid, (uint64_t)pid) = (uint32_t)targets->all.count;
    lc_target_notice_exec(targets, target);
    return target;
}

lc_walker *lc_target_walker(const lc_targets *targets, lc_target_process *target) {
    lc_error error;
    if (!target->walker && !target->unreadable) target->walker = lc_walker_open(targets->session, target->pid, &error);
    target->unreadable = !target->walker;
    return target->walker;
}

static void forget(lc_targets *targets, size_t index) {
    lc_target_process *ended = targets->all.items[index];
    targets->cpu_time_of_ended += ended->last_cpu_time - ended->first_cpu_time;
    targets->all.items[index] = LC_LAST(targets->all);
    *lc_map_at(&targets->by_pid, (uint64_t)LC_LAST(targets->all)->pid) = (uint32_t)index + 1;
    lc_map_remove(&targets->by_pid, (uint64_t)ended->pid);
    targets->all.count--;
    close_walker(ended);
    lc_release_paced_threads(&ended->paced, &targets->session->pace);
    free(ended);
}

/* False once the process is gone. */
static bool read_cpu_time(lc_targets *targets, lc_target_process *target) {
    clockid_t clock;
    if (clock_getcpuclockid(target->pid, &clock) != 0) return false;
    int64_t used = lc_clock_read(clock);
    bool is_static = targets->only_static && target->wanted && target->agent_state == LC_AGENT_STARTING;
    if (is_static) targets->static_cpu_time += LC_MAX(used - target->last_cpu_time, 0);
    target->last_cpu_time = LC_MAX(target->last_cpu_time, used);
    if (!targets->has_scan) target->first_cpu_time = used;
    return true;
}

/* An agent may stop at any time, so this is asked at every scan. */
static void notice_absent_agent(lc_target_process *target) {
    if (target->wanted || !target->image) return;
    lc_agent_state state = lc_look_for_agent(&target->agent_search, target->pid, target->last_cpu_time);
    /* What was read during an exec may be of either program. */
    if (!lc_why_absent(state) || image_of(target->pid) != target->image) return;
    target->agent_state = state;
    target->wanted = true;
}

void lc_targets_scan(lc_targets *targets) {
    if (!targets->has_scan) lc_targets_get(targets, targets->root);
    lc_ids children = {0};
    for (size_t i = targets->all.count; i-- > 0;)
        if (!read_cpu_time(targets, targets->all.items[i])) forget(targets, i);
    size_t known = targets->all.count;
    for (size_t i = 0; i < targets->all.count; i++) {
        lc_target_process *each = targets->all.items[i];
        if (i < known)
            lc_target_notice_exec(targets, each);
        else
            read_cpu_time(targets, each);
        notice_absent_agent(each);
        lc_list_children(each->pid, &children);
        /* We may be attached to the shell that started us, or our parent. */
        for (size_t j = 0; j < children.count; j++)
            if (children.items[j] != getpid() && children.items[j] != getppid())
                lc_targets_get(targets, children.items[j]);
    }
    LC_ARRAY_FREE(children);
    targets->has_scan = true;
}

int64_t lc_targets_cpu_time(const lc_targets *targets) {
    int64_t sum = targets->cpu_time_of_ended;
    for (size_t i = 0; i < targets->all.count; i++)
        sum += targets->all.items[i]->last_cpu_time - targets->all.items[i]->first_cpu_time;
    return sum;
}

void lc_targets_free(lc_targets *targets) {
    while (targets->all.count) forget(targets, targets->all.count - 1);
    LC_ARRAY_FREE(targets->all);
    lc_map_free(&targets->by_pid);
}
