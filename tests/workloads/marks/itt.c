/* Truth: the task `solve`, the event `GC` and line 20 of the generated `count_down` each have a third of the CPU time
   that is not paused. */
#include <dlfcn.h>
#include <ittnotify.h>
#include <jitprofiling.h>
#include <string.h>
#include <sys/mman.h>

#include "../burn.h"

static NOINLINE void unwanted(void) {
    BURN_SECONDS(0.2);
}

/* As ITT's JIT stub does it, which is not packaged. */
static void announce(iJIT_Method_Load *method) {
    const char *path = getenv("INTEL_JIT_PROFILER64");
    void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
    REQUIRE(library && ((int (*)(void))dlsym(library, "Initialize"))() == iJIT_SAMPLING_ON);
    ((int (*)(int, void *))dlsym(library, "NotifyEvent"))(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, method);
}

static NOINLINE void run_generated(void) {
    /* push rbp; mov rbp, rsp; again: dec rdi; jnz again; pop rbp; ret */
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    LineNumberInfo lines[] = {{4, 10}, {9, 20}, {11, 30}};
    announce(&(iJIT_Method_Load){1000, "count_down", page, sizeof code, 3, lines, 0, NULL, "/src/script.toy"});
    FOR_SECONDS(0.2)((void (*)(long))page)(1000000);
}

int main(void) {
    /* The stub makes these itself, and loads the collector only for the first task. */
    __itt_domain *early = __itt_domain_create("early");
    __itt_string_handle *solve = __itt_string_handle_create("solve");
    __itt_counter residual = __itt_counter_create_typed("residual", "early", __itt_metadata_double);
    __itt_task_begin(early, __itt_null, __itt_null, solve);
    __itt_metadata_add(early, __itt_null, solve, __itt_metadata_s32, 1, &(int){42});
    BURN_SECONDS(0.2);
    __itt_task_end(early);
    __itt_counter_set_value(residual, &(double){0.5});
    __itt_thread_set_name("conductor");

    __itt_domain *late = __itt_domain_create("late");
    REQUIRE(late == __itt_domain_create("late"));
    __itt_id id = __itt_id_make(late, 1);
    __itt_task_begin_overlapped(late, id, __itt_null, __itt_string_handle_create("overlapped"));
    __itt_frame_begin_v3(late, NULL);
    __itt_task_end_overlapped(late, id);
    __itt_frame_end_v3(late, NULL);
    __itt_marker(late, __itt_null, __itt_string_handle_create("moment"), __itt_marker_scope_thread);
    __itt_counter steps = __itt_counter_create("steps", "late");
    __itt_counter_inc_delta(steps, 7);
    __itt_counter_dec(steps);

    __itt_event collection = __itt_event_create("GC and more", 2);
    __itt_event_start(collection);
    BURN_SECONDS(0.2);
    __itt_event_end(collection);

    __itt_pause();
    __itt_task_begin(late, __itt_null, __itt_null, __itt_string_handle_create("paused"));
    unwanted();
    __itt_resume();
    __itt_task_end(late);
    run_generated();
}
