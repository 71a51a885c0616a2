#include "agent/sample/sampler.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/sample/origins.h"
#include "agent/support/channel.h"
#include "arch/signals.h"
#include "base/memory.h"
#include "os/clock.h"

#define TIME_BETWEEN_NAME_CHECKS (32 * LC_MILLISECOND)

enum { SAMPLES_WHILE_YOUNG = 32, TICKS_WATCHED_AFTER_KERNEL = 32, LARGEST_VDSO = 4 * LC_PAGE };

static __attribute__((noinline)) bool announce_name(lc_agent_thread *thread) {
    char name[sizeof thread->own.name] = "";
    prctl(PR_GET_NAME, name);
    if (thread->own.serial && memcmp(name, thread->own.name, sizeof name) == 0) return true;
    lc_wire_thread *record = lc_channel_reserve(LC_WIRE_THREAD, sizeof *record, thread->tid);
    if (!record) return thread->own.serial;
    if (!thread->own.serial) thread->own.serial = atomic_fetch_add(&lc_channel_session()->last_serial, 1) + 1;
    record->thread = thread->own.serial;
    record->tid = thread->tid;
    memcpy(record->name, name, sizeof name);
    memcpy(thread->own.name, name, sizeof name);
    lc_channel_send(record);
    return true;
}

/* Most threads are named while they are young. */
static bool name_check_is_due(const lc_agent_thread *thread, int64_t time) {
    int64_t pause =
        thread->own.sample_count < SAMPLES_WHILE_YOUNG ? TIME_BETWEEN_NAME_CHECKS / 8 : TIME_BETWEEN_NAME_CHECKS;
    return time - thread->own.named_at > pause;
}

bool lc_announce_thread(lc_agent_thread *thread) {
    return thread->own.serial || announce_name(thread);
}

static bool send_stack(lc_agent_thread *thread, lc_stack_trace trace, int64_t time, lc_wire_value value,
                       uint16_t flags) {
    const uint64_t *frames = trace.frames, *previous = thread->stacks[thread->own.previous];
    uint32_t added = trace.count, unmatched = thread->own.previous_count;
    while (added && unmatched && frames[added - 1] == previous[unmatched - 1]) added--, unmatched--;

    uint32_t registers = lc_registers_to_send(&trace), vectors = registers && trace.vectors ? LC_SAMPLED_VECTORS : 0;
    lc_wire_sample *record =
        lc_channel_reserve(LC_WIRE_SAMPLE, lc_wire_sample_size(added, registers + vectors), thread->tid);
    if (!record) return false;
    record->head.flags |= flags | (trace.complete ? 0 : LC_STACK_TRUNCATED);
    record->time = time;
    memcpy(record->values, (lc_wire_value[LC_SAMPLE_VALUES]){value}, sizeof record->values);
    record->task = lc_current_task().id;
    record->thread = thread->own.serial;
    record->leaf_flags = trace.leaf_flags;
    record->kept = (uint16_t)(trace.count - added);
    record->added = (uint16_t)added;
    lc_origins_of(thread, trace, record->origins);
    memcpy(record->frames, frames, added * sizeof *frames);
    record->register_count = registers + vectors;
    record->subnormals = registers ? trace.registers->subnormals : 0;
    if (registers) memcpy(record->frames + added, trace.registers->value, registers * sizeof *frames);
    if (vectors) memcpy(record->frames + added + registers, trace.vectors, vectors * sizeof *frames);
    lc_channel_send(record);
    thread->own.previous = !thread->own.previous;
    thread->own.previous_count = trace.count;
    return true;
}

static void send_trace(lc_agent_thread *thread, lc_stack_trace trace, int64_t time, lc_wire_value value,
                       uint16_t flags) {
    if (name_check_is_due(thread, time) && announce_name(thread)) thread->own.named_at = time;
    if (!lc_announce_thread(thread) || !send_stack(thread, trace, time, value, flags))
        atomic_fetch_add(&lc_channel_session()->lost, 1);
}

void lc_send_sample(lc_agent_thread *thread, const void *context, int64_t time, lc_wire_value value, uint16_t flags) {
    send_trace(thread, lc_stack_walk(thread, context), time, value, flags);
}

void lc_send_site(lc_agent_thread *thread, lc_stack_trace trace, uint32_t site) {
    if (!lc_announce_thread(thread) || !send_stack(thread, trace, 0, (lc_wire_value){LC_VALUE_SITE, site}, 0))
        atomic_fetch_add(&lc_channel_session()->lost, 1);
}

bool lc_send_launch(lc_agent_thread *thread, uint64_t id) {
    return lc_announce_thread(thread) &&
           send_stack(thread, lc_stack_walk(thread, NULL), lc_now(), (lc_wire_value){LC_VALUE_LAUNCH, (int64_t)id}, 0);
}

/* The kernel gives each tick wholly to user or to system time. A thread that stays in its own code is spared these two
   system calls. One that may not has them at every tick, so that the last reading is that of the tick before. */
static int64_t ticked_in_kernel(lc_agent_thread *thread, const void *context) {
    if (lc_may_come_from_kernel(context)) thread->own.ticks_to_watch = TICKS_WATCHED_AFTER_KERNEL;
    if (!thread->own.ticks_to_watch) return 0;
    thread->own.ticks_to_watch--;
    int64_t both = lc_clock_read(lc_thread_clock(0, LC_CPU_USER_AND_SYSTEM));
    int64_t system = both - lc_clock_read(lc_thread_clock(0, LC_CPU_USER)), before = thread->own.system_time;
    thread->own.system_time = system;
    return system - before > thread->own.accounting.tick / 2 ? system - before : 0;
}

/* What a signal stands for. */
typedef struct {
    int64_t weight, cpu_time;
    bool clock_is_guessed, in_kernel;
} reading;

static reading read_at_tick(lc_agent_thread *thread, const void *context, int64_t wall) {
    lc_cpu_accounting *accounting = &thread->own.accounting;
    int64_t in_kernel = ticked_in_kernel(thread, context);
    lc_tick_kind kind = LC_TICK_IN_USER_CODE;
    if (in_kernel) kind = lc_may_come_from_call(context) ? LC_TICK_IN_CALL : LC_TICK_IN_FAULT;
    int64_t guess = lc_accounting_clock_at_tick(accounting, wall, kind);
    int64_t now = guess ? guess : lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    return (reading){lc_accounting_on_tick(accounting, now, wall, kind, in_kernel ? in_kernel : accounting->tick), now,
                     guess, in_kernel};
}

static reading read_at_perf(lc_cpu_accounting *accounting, lc_pace *pace, int slot_number, int64_t wall) {
    lc_perf_slot *slot = slot_number >= 0 && slot_number < LC_PERF_SLOTS ? &pace->slots[slot_number] : NULL;
    int64_t interval = slot ? slot->interval : 0;
    if (interval <= 0) interval = accounting->interval;
    int64_t guess = lc_accounting_clock_at_perf(accounting, wall, interval);
    int64_t now = guess ? guess : lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    int64_t weight = lc_accounting_on_perf(accounting, now, wall, interval);
    int64_t call_time = slot ? lc_accounting_take_call_time(accounting, slot->can_trace) : 0;
    if (call_time) slot->call_time += call_time;
    return (reading){weight, now, guess, false};
}

static bool is_sampled_from_outside(const lc_agent_thread *thread, lc_pace *pace) {
    uint64_t taken = lc_handover_slot_of(pace, thread->tid)->taken;
    return (uint32_t)taken == thread->tid && taken == lc_thread_key((uint32_t)getpid(), thread->tid);
}

/* The wall clock is read in the vDSO, the few pages that the kernel maps into every process. */
static void hand_over_if_in_step(lc_agent_thread *thread, lc_pace *pace, const lc_registers *registers,
                                 bool in_kernel) {
    bool reads_clock = !in_kernel && registers->value[LC_PC] - getauxval(AT_SYSINFO_EHDR) < LARGEST_VDSO;
    lc_tick_audit *audit = &thread->own.accounting.audit;
    lc_audit_add_tick_place(audit, registers->value[LC_SP], reads_clock);
    if (lc_audit_suspects_step(audit))
        lc_handover_slot_of(pace, thread->tid)->asked = lc_thread_key((uint32_t)getpid(), thread->tid);
}

static void sample(lc_agent_thread *thread, lc_session *session, bool from_timer, int perf_slot, const void *context) {
    lc_cpu_accounting *accounting = &thread->own.accounting;
    int64_t start = lc_now();
    reading read =
        from_timer ? read_at_tick(thread, context, start) : read_at_perf(accounting, &session->pace, perf_slot, start);
    if (!read.weight) return;
    bool has_ticks_only = !lc_accounting_has_perf(accounting);
    if (has_ticks_only && is_sampled_from_outside(thread, &session->pace)) {
        lc_notify_features(LC_ON_SAMPLE);
        return;
    }
    lc_stack_trace trace = lc_stack_walk(thread, context);
    lc_registers registers;
    lc_registers_from_signal(&registers, context);
    registers.subnormals = lc_subnormals_at_signal(context);
    uint64_t vectors[LC_SAMPLED_VECTORS];
    if (lc_vectors_at_signal(vectors, context)) trace.vectors = vectors;
    if (!read.in_kernel) trace.registers = &registers;
    if (has_ticks_only) hand_over_if_in_step(thread, &session->pace, &registers, read.in_kernel);
    if (!read.in_kernel)
        read.weight = lc_accounting_on_stack(accounting, trace.frames, trace.count, from_timer, read.weight);
    if (!read.weight) return;
    if (lc_accounting_is_unsure(accounting)) session->pace.time_in_step += read.weight;
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->before_cpu_sample) lc_features[i]->before_cpu_sample(thread, start);
    }
    send_trace(thread, trace, start, (lc_wire_value){LC_VALUE_TIME, read.weight},
               read.in_kernel ? LC_SAMPLE_IN_KERNEL : 0);
    lc_notify_features(LC_ON_SAMPLE);
    /* The recorder gives the thread its perf event when it sees the first sample. */
    if (!thread->own.sample_count++) lc_session_ring_doorbell(session);

    int64_t cost = lc_now() - start;
    /* The wall clock is cheaper to read, but a long time on it may only mean that the thread was preempted. */
    if (cost > accounting->period / 8)
        cost = read.clock_is_guessed ? accounting->period / 8
                                     : LC_MIN(cost, lc_clock_read(CLOCK_THREAD_CPUTIME_ID) - read.cpu_time);
    lc_accounting_add_cost(accounting, cost);
}

void lc_take_sample(void *timer_value, int perf_slot, void *context) {
    lc_agent_thread *thread = lc_thread_enter(timer_value);
    if (!thread) return;
    lc_session *session = lc_channel_session();
    if (lc_session_is_recording(session))
        sample(thread, session, timer_value != NULL, perf_slot, lc_context_before_handlers(context));
    else
        lc_thread_stop_timer(thread);
    lc_thread_leave(thread);
}
