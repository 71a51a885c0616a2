/* glibc, and the runtimes of C++, Rust and Fortran. Debug information may name a glibc function by an inner alias. */
#include "runtimes/rules.h"

static const lc_cause_rule causes[] = {
    {LC_CAUSE_NONE, LC_REACH_COLLECTOR, .functions = LC_IDLE_FRAME " (idle)", .idle = true},
    {LC_CAUSE_ALLOC, LC_REACH_CALLEES,
     .functions = "malloc calloc realloc reallocarray free cfree posix_memalign aligned_alloc memalign valloc "
                  "malloc_trim __libc_malloc __libc_calloc __libc_realloc __libc_free _int_malloc _int_free "
                  "_int_realloc malloc_consolidate operator?new* operator?delete* __rust_alloc* __rust_dealloc "
                  "__rust_realloc __rdl_* _gfortran*_internal_pack* _gfortran*_internal_unpack* internal_pack_* "
                  "internal_unpack_*",
     .binaries = "libjemalloc* libtcmalloc* libmimalloc* libtbbmalloc*"},
    {LC_CAUSE_EXCEPTION, LC_REACH_CALLEES,
     .functions = "__cxa_throw __cxa_rethrow __cxa_allocate_exception __cxa_free_exception __cxa_begin_catch "
                  "__cxa_end_catch __gxx_personality_v0 _Unwind_RaiseException _Unwind_Resume* _Unwind_ForcedUnwind "
                  "std::__throw_* std::rethrow_exception rust_panic rust_begin_unwind core::panicking::* "
                  "std::panicking::begin_panic* std::panicking::rust_panic* std::panic::resume_unwind"},
    {LC_CAUSE_LOCK, LC_REACH_CALLEES,
     .functions = "pthread_mutex_*lock pthread_rwlock_*lock pthread_spin_*lock pthread_cond_* pthread_barrier_wait "
                  "pthread_join pthread_*join_np __pthread_mutex_*lock* __pthread_cond_* __pthread_clockjoin_ex "
                  "__lll_lock_* __futex_abstimed_wait* sem_wait sem_timedwait sem_clockwait sem_post mtx_*lock cnd_* "
                  "thrd_join flock lockf std::mutex::*lock std::condition_variable::* std::thread::join "
                  "std::__atomic_futex_unsigned_base::* std::sys*::Mutex::*lock* std::sys*::RwLock::* "
                  "std::sys*::Condvar::* std::sync::*Mutex*::*lock std::thread::park* parking_lot::raw_*"},
    {LC_CAUSE_SPIN, LC_REACH_CALLEES, .functions = "sched_yield __sched_yield"},
    /* clock_gettime and its kin are not here, because they seldom enter the kernel. */
    {LC_CAUSE_SYSTEM, LC_REACH_CALLEES,
     .functions = "syscall read write pread pread64 pwrite pwrite64 readv writev preadv* pwritev* __read_nocancel "
                  "__write_nocancel __libc_read __libc_write open open64 openat openat64 __open*_nocancel close "
                  "__close_nocancel lseek lseek64 stat stat64 lstat lstat64 fstat fstat64 fstatat* statx access "
                  "getdents64 readlink unlink rename mkdir rmdir ftruncate* fsync fdatasync sendfile* splice "
                  "copy_file_range ioctl fcntl fcntl64 dup dup2 pipe pipe2 mmap mmap64 munmap mremap mprotect madvise "
                  "msync brk sbrk poll ppoll select pselect epoll_wait epoll_pwait* epoll_ctl socket connect accept "
                  "accept4 send sendto sendmsg recv recvfrom recvmsg nanosleep clock_nanosleep usleep sleep pause "
                  "sigwait* sigtimedwait sigsuspend sigprocmask pthread_sigmask kill fork _Fork vfork execve "
                  "posix_spawn* wait4 waitpid waitid getpid getppid getrusage getrandom"},
    {0},
};

static const lc_chore_rule chores[] = {
    {LC_CHORE_FRESH_MEMORY, .functions = "mmap mmap64 munmap mremap madvise brk sbrk"},
    {LC_CHORE_TRANSFER,
     .functions = "read write pread pread64 pwrite pwrite64 readv writev preadv* pwritev* __read_nocancel "
                  "__write_nocancel __libc_read __libc_write lseek lseek64 send sendto sendmsg recv recvfrom recvmsg"},
    {LC_CHORE_SYNC, .functions = "fsync fdatasync msync sync syncfs sync_file_range"},
    {LC_CHORE_FORMATTING,
     .functions = "*printf *printf_chk *printf_internal *scanf *scanf_internal strtod strtof atof"},
    {LC_CHORE_FORMATTING,
     .functions = "std::ostream::operator<< std::ostream::_M_insert std::istream::operator>> std::istream::_M_extract "
                  "std::basic_ostream::operator<< std::basic_istream::operator>> std::num_put::* std::num_get::*",
     .cure = "Write whole arrays as binary, with write and read, or convert with std::to_chars and std::from_chars."},
    /* Its transfers end in a tail call to a function that a stripped library does not name. */
    {LC_CHORE_FORMATTING, .functions = "_gfortran_st_write* _gfortran_st_read* _gfortran_transfer_*",
     .binaries = "libgfortran*",
     .cure = "Write and read each array in one statement, in a file opened with form='unformatted'."},
    {LC_CHORE_FORMATTING, .functions = "core::fmt::write std::io::stdio::_print *::write_fmt",
     .cure = "Write the numbers as binary, with to_le_bytes into a BufWriter, or write fewer of them."},
    {0},
};

static const lc_idle_rule idle_frames[] = {
    {"libc.so", "sched_yield", LC_IDLE_NEUTRAL | LC_IDLE_SPINS},
    {"libc.so", "", LC_IDLE_NEUTRAL},
    {"libc-2", "", LC_IDLE_NEUTRAL},
    {"libpthread", "", LC_IDLE_NEUTRAL},
    {"ld-linux", "", LC_IDLE_NEUTRAL},
    {"libstdc++", "", LC_IDLE_NEUTRAL},
    {"liblinecost-agent", "", LC_IDLE_NEUTRAL},
    {"[vdso]", "", LC_IDLE_NEUTRAL},
    {"libevent", "", LC_IDLE_NEUTRAL},
    {"", "[kernel]", LC_IDLE_NEUTRAL},
    {"libtbb", "", LC_IDLE_POOL},
    {"libuv", "", LC_IDLE_POOL},
    {"libjemalloc", "", LC_IDLE_POOL},
    {"", "rayon_core::sleep", LC_IDLE_SERVICE},
    {"", "tokio::runtime::scheduler::multi_thread::park", LC_IDLE_SERVICE},
    {"", "PlatformWorkerThread", LC_IDLE_SERVICE},
    {"", "DelayedTaskScheduler", LC_IDLE_SERVICE},
    {0},
};

// clang-format off
/* The loader is here for the threads that a library starts as it is loaded. */
static const char *const pool_binaries[] = {
    "ld-linux", "ld-2", "libtbb", "libuv", "libpocl", "libjvm", "libnode", "libjemalloc", "libmimalloc", "libtcmalloc",
    "libdispatch", NULL,
};

/* For the pools that are linked into a program, or are its own. */
static const char *const pool_functions[] = {
    "threadpool", "thread_pool", "rayon_core::", "tokio::runtime", "tbb::", "uv__work_submit", "node::NodePlatform",
    "WorkerThreadsTaskRunner", "background_thread_create", NULL,
};

static const char *const launchers[] = {
    "sh", "dash", "bash", "zsh", "ksh", "fish", "tcsh", "make", "gmake", "ninja", "cmake", "ctest", "cargo", "xargs",
    "time", "timeout", "sudo", NULL,
};
// clang-format on

const lc_runtime_rules lc_native_rules = {
    .runtime = &lc_native_runtime,
    .causes = causes,
    .chores = chores,
    .idle_frames = idle_frames,
    .pool_binaries = pool_binaries,
    .pool_functions = pool_functions,
    .launchers = launchers,
};
