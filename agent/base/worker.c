#include "agent/base/worker.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "agent/base/clock.h"

bool worker_start(const char *name, void *(*run)(void *))
{
    /* HotSpot runs Java code on faults, so those stay deliverable. */
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++)
        sigdelset(&blocked, FAULTS[i]);

    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    bool started = pthread_create(&thread, NULL, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started) {
        pthread_setname_np(thread, name);
        /* So that waking it does not take the core from a task, or from a pause in progress. */
        pthread_setschedparam(thread, SCHED_BATCH, &(struct sched_param){0});
        pthread_detach(thread);
    }
    return started;
}

bool bell_init(struct bell *bell)
{
    bell->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return bell->descriptor >= 0;
}

void bell_ring(const struct bell *bell)
{
    if (bell->descriptor >= 0)
        eventfd_write(bell->descriptor, 1);
}

bool bell_wait(const struct bell *bell, uint64_t deadline_us)
{
    struct pollfd wanted = {.fd = bell->descriptor, .events = POLLIN};
    int ready;
    do {
        uint64_t now_us = clock_us();
        uint64_t left_us = deadline_us > now_us ? deadline_us - now_us : 0;
        ready = poll(&wanted, 1, (int)((left_us + US_PER_MS - 1) / US_PER_MS));
    } while (ready < 0 && errno == EINTR);
    eventfd_t rings;
    return ready > 0 && eventfd_read(bell->descriptor, &rings) == 0;
}
