/* Sends itself one message, and finds its signals as it had set them. */
#include <mpi.h>
#include <signal.h>

#include "check.h"

static void on_signal(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
}

static struct sigaction disposition(int number)
{
    struct sigaction action;
    CHECK(sigaction(number, NULL, &action) == 0);
    return action;
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    signal(SIGUSR2, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    MPI_Init(NULL, NULL);
    CHECK(disposition(SIGUSR1).sa_sigaction == on_signal);
    CHECK(disposition(SIGUSR1).sa_flags & SA_SIGINFO);
    CHECK(disposition(SIGUSR2).sa_handler == SIG_IGN);
    CHECK(disposition(SIGTERM).sa_handler == SIG_DFL);

    int sent = 42, got = 0;
    MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &got, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, 42);
    return MPI_Finalize();
}
