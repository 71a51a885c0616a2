#include "record/outside/subjects.h"

#include <unistd.h>

#include "base/hash.h"
#include "os/clock.h"
#include "os/tasks.h"
#include "record/agent_path.h"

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

static void close_walker(lc_subject *subject) {
    if (subject->walker) lc_walker_close(subject->walker);
    subject->walker = NULL;
}

bool lc_subject_notice_exec(const lc_subjects *subjects, lc_subject *subject) {
    uint64_t image = image_of(subject->pid);
    if (!image || image == subject->image) return subject->wanted;
    subject->image = image;
    subject->unreadable = false;
    if (!subjects->only_static) return true;
    close_walker(subject);
    lc_release_paced_threads(&subject->paced, &subjects->session->pace);
    subject->watched = false;
    subject->agent_search = (lc_agent_search){0};
    subject->absence = LC_AGENT_STARTING;
    return subject->wanted = runs_static_program(subject->pid);
}

lc_subject *lc_subjects_find(const lc_subjects *subjects, pid_t pid) {
    uint32_t entry = lc_map_get(&subjects->by_pid, (uint64_t)pid);
    return entry ? subjects->all.items[entry - 1] : NULL;
}

lc_subject *lc_subjects_get(lc_subjects *subjects, pid_t pid) {
    lc_subject *subject = lc_subjects_find(subjects, pid);
    if (subject) return subject;
    subject = lc_alloc(1, sizeof *subject);
    *subject = (lc_subject){.pid = pid, .wanted = !subjects->only_static};
    subject->was_there = !subjects->has_census && !subjects->only_static;
    LC_PUSH(subjects->all, subject);
    *lc_map_at(&subjects->by_pid, (uint64_t)pid) = (uint32_t)subjects->all.count;
    lc_subject_notice_exec(subjects, subject);
    return subject;
}

lc_walker *lc_subject_walker(const lc_subjects *subjects, lc_subject *subject) {
    lc_error error;
    if (!subject->walker && !subject->unreadable)
        subject->walker = lc_walker_open(subjects->session, subject->pid, &error);
    subject->unreadable = !subject->walker;
    return subject->walker;
}

static void forget(lc_subjects *subjects, size_t index) {
    lc_subject *ended = subjects->all.items[index];
    subjects->cpu_time_of_ended += ended->last_cpu_time - ended->first_cpu_time;
    subjects->all.items[index] = LC_LAST(subjects->all);
    *lc_map_at(&subjects->by_pid, (uint64_t)LC_LAST(subjects->all)->pid) = (uint32_t)index + 1;
    lc_map_remove(&subjects->by_pid, (uint64_t)ended->pid);
    subjects->all.count--;
    close_walker(ended);
    lc_release_paced_threads(&ended->paced, &subjects->session->pace);
    free(ended);
}

/* False once the process is gone. */
static bool read_cpu_time(const lc_subjects *subjects, lc_subject *subject) {
    clockid_t clock;
    if (clock_getcpuclockid(subject->pid, &clock) != 0) return false;
    int64_t used = lc_clock_read(clock);
    subject->last_cpu_time = LC_MAX(subject->last_cpu_time, used);
    if (!subjects->has_census) subject->first_cpu_time = used;
    return true;
}

/* An agent may stop at any time, so this is asked at every census. */
static void notice_absent_agent(lc_subject *subject) {
    if (subject->wanted || !subject->image) return;
    lc_agent_state state = lc_look_for_agent(&subject->agent_search, subject->pid, subject->last_cpu_time);
    /* What was read during an exec may be of either program. */
    if (!lc_why_absent(state) || image_of(subject->pid) != subject->image) return;
    subject->absence = state;
    subject->wanted = true;
}

void lc_subjects_take_census(lc_subjects *subjects) {
    if (!subjects->has_census) lc_subjects_get(subjects, subjects->root);
    lc_ids children = {0};
    for (size_t i = subjects->all.count; i-- > 0;)
        if (!read_cpu_time(subjects, subjects->all.items[i])) forget(subjects, i);
    size_t known = subjects->all.count;
    for (size_t i = 0; i < subjects->all.count; i++) {
        lc_subject *each = subjects->all.items[i];
        if (i < known)
            lc_subject_notice_exec(subjects, each);
        else
            read_cpu_time(subjects, each);
        notice_absent_agent(each);
        lc_list_children(each->pid, &children);
        /* We may be attached to the shell that started us. */
        for (size_t j = 0; j < children.count; j++)
            if (children.items[j] != getpid()) lc_subjects_get(subjects, children.items[j]);
    }
    LC_ARRAY_FREE(children);
    subjects->has_census = true;
}

int64_t lc_subjects_cpu_time(const lc_subjects *subjects) {
    int64_t sum = subjects->cpu_time_of_ended;
    for (size_t i = 0; i < subjects->all.count; i++)
        sum += subjects->all.items[i]->last_cpu_time - subjects->all.items[i]->first_cpu_time;
    return sum;
}

void lc_subjects_free(lc_subjects *subjects) {
    while (subjects->all.count) forget(subjects, subjects->all.count - 1);
    LC_ARRAY_FREE(subjects->all);
    lc_map_free(&subjects->by_pid);
}
