#include "runtime/launch/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "config.h"
#include "runtime/daemon/daemon.h"
#include "runtime/launch/options.h"
#include "runtime/place/textfile.h"
#include "runtime/pool/address.h"
#include "runtime/pool/tenant.h"
#include "runtime/process/timer.h"
#include "runtime/wire/errand.h"

enum { ANSWER_SECONDS = 30 };

static const char help[] =
    "Usage: plait-dvm [start] [OPTION...]\n"
    "       plait-dvm list|stop [--dvm WHICH]\n"
    "       plait-dvm kill JOB [--dvm WHICH]\n"
    "Starts a virtual machine for mpirun --dvm, lists its hosts and jobs, stops it, or ends a "
    "job.\n\n"
    "  --report-uri FILE|-|+             Write its address to a file, or to output or error.\n"
    "  --daemonize                       Return once it is ready, and leave it running.\n"
    "  --dvm file:PATH|search|pid:N      Which one is meant; by default the one on this host.\n"
    "  -h, --help                        Show this text.\n"
    "  -V, --version                     Show the version.\n\n"
    "It takes mpirun's options for hosts and daemons too, such as --hostfile, --host and --mca.";

struct command {
    const char *verb, *job, *report;
    bool detached;
    struct plait_options options;
};

static int readiness = -1; /* tells the command that waits for a detached machine */

static bool is_option(const char *word, const char *name)
{
    word += word[1] == '-' ? 2 : 1;
    size_t length = strcspn(word, "=");
    return length == strlen(name) && strncmp(word, name, length) == 0;
}

static int take_word(char ***words, struct command *command)
{
    const char *word = **words, *attached = strchr(word, '=');
    if (*word == '-' && !is_option(word, "report-uri") && !is_option(word, "daemonize"))
        return plait_options_take_option(words, &command->options);
    ++*words;
    if (*word != '-') {
        if (command->verb && (command->job || strcmp(command->verb, "kill") != 0))
            return plait_fail(PLAIT_ERR_ARG, "'%.100s' is one word too many; see plait-dvm --help",
                              word);
        *(command->verb ? &command->job : &command->verb) = word;
    } else if (is_option(word, "daemonize")) {
        command->detached = true;
    } else if (attached || **words) {
        command->report = attached ? attached + 1 : *(*words)++;
    } else {
        return plait_fail(PLAIT_ERR_ARG, "%s must be followed by a file, or - or +", word);
    }
    return PLAIT_OK;
}

static void announce(void)
{
    puts("DVM ready");
    fflush(stdout);
    if (readiness < 0)
        return;
    /* Whoever reads the command's output must see its end. */
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    close(nothing);
    if (write(readiness, "", 1) == 1)
        close(readiness);
}

/* Returns only in the child, or after a fault. */
static int detach(void)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot make a process: %s", strerror(errno));
    close(ends[child ? 1 : 0]);
    if (!child) {
        setsid();
        readiness = ends[1];
        return PLAIT_OK;
    }
    bool ready = read(ends[0], &(char){0}, 1) == 1;
    if (!ready)
        waitpid(child, NULL, 0);
    _exit(!ready);
}

static int start(struct command *command, int *status)
{
    struct plait_plan plan = {0};
    struct plait_program *program = command->options.programs;
    plait_words_append(&program->arguments, "");
    if (plait_param_number(PLAIT_PARAM_rmaps_base_dry_run))
        return plait_fail(PLAIT_ERR_ARG, "--dry-run is for mpirun");
    int error = plait_place_list_leased(program, 1, NULL, &plan.hosts);
    if (!error && command->detached)
        error = detach();
    if (!error) {
        /* The hosts that --host has left out get no daemon. */
        for (; plan.hosts.spare; plan.hosts.spare--)
            free(plan.hosts.members[plan.hosts.count + plan.hosts.spare - 1].name);
        *status = plait_daemon_stand(&plan, command->report, announce);
    }
    plait_place_release_hosts(&plan.hosts);
    return error;
}

struct visit {
    enum plait_errand_kind kind;
    bool done;
    int error;
};

static void hear(void *state, const struct plait_message *message)
{
    struct visit *visit = state;
    struct plait_reader reader = plait_message_read(message);
    bool gone = message->type != PLAIT_MESSAGE_OUTCOME;
    if (visit->done)
        return;
    visit->done = true;
    if (gone ? visit->kind != PLAIT_ERRAND_STOP : message->number != PLAIT_OK)
        visit->error = plait_fail(PLAIT_ERR_OTHER, "%s", plait_reader_word(&reader));
    while (!gone && !visit->error && reader.left && !reader.broken)
        puts(plait_reader_word(&reader));
}

static void on_silence(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct visit *visit = state;
    visit->done = true;
    visit->error =
        plait_fail(PLAIT_ERR_OTHER, "%s within %d s; it may be stopped, as by Ctrl-Z",
                   visit->kind == PLAIT_ERRAND_KILL ? "the job's mpirun has not ended"
                                                    : "the virtual machine has not answered",
                   ANSWER_SECONDS);
}

static int ask(enum plait_errand_kind kind, const char *word)
{
    const char *wish = plait_param_text(PLAIT_PARAM_dvm);
    char *address;
    if (plait_address_find(*wish ? wish : "search", &address))
        return PLAIT_ERR_ARG;
    signal(SIGPIPE, SIG_IGN);
    struct visit visit = {.kind = kind};
    struct event_base *loop = plait_must(event_base_new());
    struct event *deadline = plait_must(evtimer_new(loop, on_silence, &visit));
    struct plait_tenant *tenant = plait_tenant_join(loop, address, hear, &visit);
    struct plait_message errand = {
        .type = PLAIT_MESSAGE_ERRAND, .number = kind, .data = word, .size = strlen(word) + 1};
    visit.error = tenant ? plait_tenant_ask(tenant, &errand) : PLAIT_ERR_OTHER;
    plait_timer_set(deadline, ANSWER_SECONDS * INT64_C(1000));
    while (!visit.error && !visit.done)
        event_base_loop(loop, EVLOOP_ONCE);
    if (tenant)
        plait_tenant_destroy(tenant);
    event_free(deadline);
    event_base_free(loop);
    free(address);
    return visit.error;
}

static int run(struct command *command, int *status)
{
    const char *verb = command->verb ? command->verb : "start";
    if (plait_param_load() || plait_param_export())
        return PLAIT_ERR_ARG;
    if (strcmp(verb, "start") == 0)
        return start(command, status);
    if (strcmp(verb, "list") == 0)
        return ask(PLAIT_ERRAND_LIST, "");
    if (strcmp(verb, "stop") == 0)
        return ask(PLAIT_ERRAND_STOP, "");
    if (strcmp(verb, "kill") != 0)
        return plait_fail(PLAIT_ERR_ARG,
                          "there is no command '%.100s'; use start, list, kill or stop", verb);
    if (!command->job)
        return plait_fail(PLAIT_ERR_ARG,
                          "kill must be followed by a job's number, as list shows it");
    int number;
    return plait_read_number("the job", command->job, 1, INT_MAX, &number)
               ? PLAIT_ERR_ARG
               : ask(PLAIT_ERRAND_KILL, command->job);
}

int plait_machine_main(char **words)
{
    struct command command = {
        .options = {.programs = plait_must(calloc(1, sizeof(struct plait_program))),
                    .program_count = 1}};
    int error = PLAIT_OK, status = 0;
    while (*words && !error)
        error = take_word(&words, &command);
    if (!error && command.options.help)
        puts(help);
    else if (!error && command.options.version)
        puts("plait-dvm (" PACKAGE_NAME ") " PACKAGE_VERSION);
    else if (!error)
        error = run(&command, &status);
    if (error)
        fprintf(stderr, "plait-dvm: %s\n", plait_error_text());
    plait_options_release(&command.options);
    return error ? 1 : status;
}
