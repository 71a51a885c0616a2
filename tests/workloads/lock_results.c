/* Uses locks in the ways that end badly or oddly, and exits with 0 if each gives what POSIX says. */
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, robust, many[20];
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void unlock_checked(void *unused) {
    (void)unused;
    REQUIRE(pthread_mutex_unlock(&checked) == 0);
}

static void *wait_until_cancelled(void *unused) {
    pthread_mutex_lock(&checked);
    pthread_cleanup_push(unlock_checked, NULL);
    for (;;) pthread_cond_wait(&never, &checked);
    pthread_cleanup_pop(0);
    return unused;
}

static void *die_holding(void *unused) {
    pthread_mutex_lock(&robust);
    return unused;
}

int main(void) {
    const struct timespec past = {1, 0};
    pthread_t thread;
    void *result;
    REQUIRE(pthread_mutex_unlock(&checked) == EPERM && pthread_mutex_lock(&checked) == 0);
    REQUIRE(pthread_mutex_lock(&checked) == EDEADLK && pthread_mutex_trylock(&checked) == EBUSY);
    REQUIRE(pthread_cond_timedwait(&never, &checked, &past) == ETIMEDOUT);
    REQUIRE(pthread_cond_clockwait(&never, &checked, CLOCK_MONOTONIC, &past) == ETIMEDOUT);
    REQUIRE(pthread_mutex_unlock(&checked) == 0);

    REQUIRE(pthread_create(&thread, NULL, wait_until_cancelled, NULL) == 0 && pthread_cancel(thread) == 0);
    REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && pthread_mutex_trylock(&checked) == 0);

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    REQUIRE(pthread_create(&thread, NULL, die_holding, NULL) == 0 && pthread_join(thread, NULL) == 0);
    REQUIRE(pthread_mutex_lock(&robust) == EOWNERDEAD);

    for (int i = 0; i < 20; i++) REQUIRE(pthread_mutex_lock(&many[i]) == 0);
    REQUIRE(pthread_mutex_clocklock(&many[0], CLOCK_MONOTONIC, &past) == ETIMEDOUT);
    pid_t child = fork();
    for (int i = 0; i < 20; i++) REQUIRE(pthread_mutex_unlock(&many[i]) == 0);
    int status = 0;
    REQUIRE(!child || waitpid(child, &status, 0) == child);

    pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
    REQUIRE(pthread_rwlock_rdlock(&shared) == 0 && pthread_rwlock_timedwrlock(&shared, &past) == ETIMEDOUT);
    return status != 0;
}
