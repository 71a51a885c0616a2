#include "agent/sample/threads.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/sample/origins.h"
#include "agent/sample/signal_stack.h"
#include "agent/sample/signals.h"
#include "agent/support/channel.h"
#include "agent/support/own_memory.h"
#include "os/clock.h"

enum { TICKS_BEFORE_ABANDONED = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lc_agent_thread *_Atomic all_threads;
static lc_agent_thread *free_threads;
static pthread_key_t exit_key;
static bool has_exit_key;

static _Thread_local struct {
    lc_agent_thread *thread;
    uint32_t tid;
    uint32_t exit_rounds;
    uint32_t searched_in; /* an image */
} self;

void lc_agent_lock(void) {
    pthread_mutex_lock(&lock);
}

bool lc_agent_try_lock(void) {
    return pthread_mutex_trylock(&lock) == 0;
}

void lc_agent_unlock(void) {
    pthread_mutex_unlock(&lock);
}

uint32_t lc_own_tid(void) {
    return (uint32_t)syscall(SYS_gettid);
}

/* Returns the bytes that all features need together. The last rows, whose data is small, come nearest to the struct. */
static size_t lay_out_thread_data(void) {
    static size_t total;
    if (total) return total;
    for (size_t i = LC_FEATURE_COUNT; i-- > 0;) {
        lc_thread_data *data = lc_features[i]->thread_data;
        if (data) data->distance = total += (data->size + LC_CACHE_LINE - 1) / LC_CACHE_LINE * LC_CACHE_LINE;
    }
    return total;
}

static void clear_thread_data(lc_agent_thread *thread) {
    LC_FOR_EACH_FEATURE (i) {
        const lc_thread_data *data = lc_features[i]->thread_data;
        if (data && !data->outlives_thread) memset(lc_thread_data_of(thread, data), 0, data->size);
    }
}

static lc_agent_thread *take_thread(void) {
    lc_agent_thread *thread = free_threads;
    if (thread) {
        free_threads = thread->next_free;
        thread->routine = NULL;
        thread->stack_size = 0;
        thread->started_by = 0;
        thread->worker_origin = NULL;
        clear_thread_data(thread);
        return thread;
    }
    size_t data_bytes = lay_out_thread_data();
    char *memory = lc_map_zeroed(data_bytes + sizeof *thread);
    if (!memory) return NULL;
    thread = (lc_agent_thread *)(memory + data_bytes);
    thread->timer = -1;
    thread->next = all_threads;
    all_threads = thread;
    return thread;
}

static void give_back(lc_agent_thread *thread) {
    thread->tid = 0;
    thread->next_free = free_threads;
    free_threads = thread;
}

void lc_thread_stop_timer(lc_agent_thread *thread) {
    int timer = atomic_exchange(&thread->timer, -1);
    if (timer >= 0) syscall(SYS_timer_delete, timer);
}

static void start_sampling(lc_agent_thread *thread, uint32_t tid) {
    clockid_t clock = lc_thread_clock(tid, LC_CPU_EXACT);
    memset(&thread->own, 0, sizeof thread->own);
    thread->own.accounting = lc_accounting_start(lc_channel_session()->period, lc_kernel_tick(), lc_clock_read(clock));
    thread->lives++;
    thread->entries += thread->entries % 2;
    thread->image = lc_channel_image();
    thread->tid = tid;
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->on_thread_start) lc_features[i]->on_thread_start(thread);
    }

    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = LC_SAMPLE_SIGNAL};
    event.sigev_value.sival_ptr = thread;
    event._sigev_un._tid = (pid_t)tid;
    int timer;
    if (syscall(SYS_timer_create, clock, &event, &timer) != 0) return;
    thread->timer = timer;
    /* The kernel looks at CPU timers on its tick, so this one fires on every tick that finds the thread running. */
    struct itimerspec each_tick = {.it_value.tv_nsec = 1000, .it_interval.tv_nsec = 100000};
    syscall(SYS_timer_settime, timer, 0, &each_tick, NULL);
}

static lc_agent_thread *find_thread(uint32_t tid) {
    lc_agent_thread *thread = all_threads;
    while (thread && thread->tid != tid) thread = thread->next;
    return thread;
}

static bool is_recording(void) {
    return lc_channel_image() && lc_session_is_recording(lc_channel_session());
}

static void on_thread_exit(void *value) {
    if (!lc_channel_is_own_process()) return;
    /* Other keys' destructors may still work and allocate, so this one asks to be called again until the last round. */
    if (++self.exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS && pthread_setspecific(exit_key, value) == 0) return;
    lc_notify_features(LC_ON_THREAD_END);
    lc_agent_lock();
    lc_agent_thread *thread = self.thread;
    self.thread = NULL;
    if (thread && thread->tid == self.tid) {
        thread->image = 0; /* or a signal could find the thread again, and send a sample after its end */
        lc_thread_stop_timer(thread);
        lc_wire_thread_end *record =
            thread->own.serial ? lc_channel_reserve(LC_WIRE_THREAD_END, sizeof *record, self.tid) : NULL;
        if (record) {
            record->thread = thread->own.serial;
            lc_channel_send(record);
        }
        give_back(thread);
    }
    lc_agent_unlock();
    lc_signal_stack_end_thread();
}

/* `thread` is taken already, or NULL. False if it cannot be sampled. */
static bool sample_self(lc_agent_thread *thread) {
    if (!has_exit_key) has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    if (!thread) return false;
    if (!lc_signal_stack_begin_thread(thread->stack_size)) {
        give_back(thread);
        return false;
    }
    self.tid = lc_own_tid();
    self.thread = thread;
    if (has_exit_key) pthread_setspecific(exit_key, thread);
    start_sampling(thread, self.tid);
    return true;
}

void lc_threads_adopt_self(void) {
    sample_self(take_thread());
}

void lc_threads_adopt_all(void) {
    lc_threads_adopt_self();
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) return;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        lc_agent_thread *thread = tid && !find_thread(tid) ? take_thread() : NULL;
        if (thread) start_sampling(thread, tid);
    }
    closedir(tasks);
}

static void wait_for_handler(const lc_agent_thread *thread) {
    uint32_t entries = thread->entries;
    if (entries % 2 == 0 || thread == self.thread) return;
    for (int64_t deadline = lc_now() + LC_SECOND; thread->entries == entries && lc_now() < deadline;) sched_yield();
}

void lc_threads_wait_for_handlers(void) {
    if (!lc_channel_is_own_process()) return;
    for (const lc_agent_thread *thread = all_threads; thread; thread = thread->next) wait_for_handler(thread);
}

void lc_threads_stop_all(void) {
    for (lc_agent_thread *thread = all_threads; thread; thread = thread->next) {
        if (!thread->tid) continue;
        thread->image = 0;
        lc_thread_stop_timer(thread);
        wait_for_handler(thread);
        give_back(thread);
    }
}

void lc_threads_forget_all(void) {
    pthread_mutex_init(&lock, NULL);
    free_threads = NULL;
    for (lc_agent_thread *thread = all_threads; thread; thread = thread->next) {
        thread->timer = -1;
        thread->entries = 0;
        give_back(thread);
    }
    self.thread = NULL;
}

static bool is_own(const lc_agent_thread *thread) {
    return thread && thread->tid == self.tid && thread->image;
}

/* A handler of the program's can jump out of a hook, as Julia's does for Ctrl-C, and the hook then never leaves. */
static bool has_been_abandoned(lc_agent_thread *thread) {
    if (thread->own.refused_entries != thread->entries) thread->own.refusals = 0;
    thread->own.refused_entries = thread->entries;
    return ++thread->own.refusals > TICKS_BEFORE_ABANDONED;
}

lc_agent_thread *lc_thread_enter(void *timer_value) {
    if (timer_value && timer_value != self.thread) {
        /* Another thread adopted this one, and the timer is how it finds out. */
        lc_agent_thread *adopted = timer_value;
        self.tid = lc_own_tid();
        if (!is_own(adopted)) return NULL;
        if (is_own(self.thread)) {
            lc_thread_stop_timer(adopted); /* it was starting just then, and has a timer of its own */
            return NULL;
        }
        self.thread = adopted;
    }
    if (!is_own(self.thread) && self.searched_in != lc_channel_image()) {
        /* A hook may be the first that an adopted thread sees of us. */
        self.searched_in = lc_channel_image();
        self.tid = lc_own_tid();
        self.thread = find_thread(self.tid);
    }
    lc_agent_thread *thread = self.thread;
    if (!is_own(thread)) return NULL;
    if (thread->entries % 2) {
        if (!timer_value || !has_been_abandoned(thread)) return NULL;
        thread->entries++;
    }
    thread->entries++;
    /* Whoever stops the thread either sees that it has entered, or has already made this fail. */
    if (is_own(thread)) return thread;
    lc_thread_leave(thread);
    return NULL;
}

lc_agent_thread *lc_thread_self(void) {
    return is_own(self.thread) ? self.thread : NULL;
}

void lc_thread_leave(lc_agent_thread *thread) {
    thread->entries++;
}

typedef struct {
    void *(*routine)(void *), *argument;
} thread_work;

static __attribute__((noinline)) thread_work begin_thread(lc_agent_thread *thread) {
    thread_work work = {thread->routine, thread->argument};
    lc_signals_reclaim();
    lc_agent_lock();
    if (!is_recording())
        give_back(thread);
    else if (sample_self(thread))
        lc_origin_announce_start(thread);
    lc_agent_unlock();
    errno = 0;
    return work;
}

/* The call is a jump, so the agent leaves no frame on the thread's stack. */
static void *run_thread(void *thread) {
    thread_work work = begin_thread(thread);
    return work.routine(work.argument);
}

static size_t stack_size_in(const pthread_attr_t *attributes) {
    pthread_attr_t usual;
    size_t size = 0;
    if (attributes || pthread_attr_init(&usual) == 0)
        pthread_attr_getstacksize(attributes ? attributes : &usual, &size);
    return size;
}

static bool joins_pool(lc_agent_thread *thread) {
    bool joins = false;
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->on_thread_create) joins |= lc_features[i]->on_thread_create(thread, self.thread);
    }
    return joins;
}

static int hooked_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                                 void *argument) {
    lc_agent_thread *thread = NULL;
    if (lc_channel_image() && lc_channel_is_own_process()) {
        lc_agent_lock();
        if (is_recording()) thread = take_thread();
        lc_agent_unlock();
    }
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->stack_size = stack_size_in(attributes);
        if (!joins_pool(thread)) thread->started_by = lc_origin_of_new_thread(routine);
    }
    int failure = pthread_create(id, attributes, thread ? run_thread : routine, thread ? thread : argument);
    lc_signals_reclaim();
    if (failure && thread) {
        lc_agent_lock();
        give_back(thread);
        lc_agent_unlock();
    }
    return failure;
}

/* glibc's C11 threads are its POSIX threads, and thrd_join takes the low half of what the routine returns. */
static int hooked_thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
    int failure = hooked_pthread_create(id, NULL, (void *(*)(void *))(lc_any_function *)routine, argument);
    if (!failure) return thrd_success;
    return failure == ENOMEM ? thrd_nomem : thrd_error;
}

const lc_hook lc_thread_hooks[] = {LC_HOOK(pthread_create), LC_HOOK(thrd_create), {0}};
