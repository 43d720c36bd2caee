/* The contents of MPI_INFO_ENV. A value that is too long for an info object is cut short. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "comm/argument.h"
#include "comm/info.h"
#include "runtime/client/client.h"

enum { VALUE_SIZE = PLAIT_MAX_INFO_VAL };

struct command_line {
    char command[VALUE_SIZE], arguments[VALUE_SIZE];
    int word_count;
};

static void add_word(struct command_line *line, const char *word)
{
    size_t used = strlen(line->arguments);
    if (line->word_count == 0)
        plait_argument_copy_string(line->command, VALUE_SIZE, word);
    else
        snprintf(line->arguments + used, VALUE_SIZE - used, "%s%.*s",
                 line->word_count > 1 ? " " : "", (int)(VALUE_SIZE - used - 1), word);
    line->word_count++;
}

static void read_own_words(struct command_line *line)
{
    int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char words[2 * VALUE_SIZE] = "";
    ssize_t length = read(file, words, sizeof words - 1);
    close(file);
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(words + at) + 1)
        add_word(line, words + at);
}

int plait_info_describe_process(struct plait_info *info, int argc, char **argv)
{
    struct command_line line = {0};
    for (int i = 0; argv && i < argc && argv[i]; i++)
        add_word(&line, argv[i]);
    if (line.word_count == 0)
        read_own_words(&line);

    struct utsname host;
    uname(&host);
    char folder[VALUE_SIZE], size[16] = "";
    const char *announced = getenv("OMPI_COMM_WORLD_SIZE"); /* by mpirun, for use before MPI_Init */
    if (plait_phase != PLAIT_PHASE_NEW)
        snprintf(size, sizeof size, "%d", plait_client_job()->size);
    else if (announced)
        plait_argument_copy_string(size, sizeof size, announced);
    const char *pairs[][2] = {
        {"command", line.command},
        {"argv", line.arguments},
        {"maxprocs", size},
        {"host", host.nodename},
        {"arch", host.machine},
        {"wdir", getcwd(folder, sizeof folder) ? folder : ""},
        {"mpi_initial_errhandler", "mpi_errors_are_fatal"},
        {"mpi_memory_alloc_kinds", PLAIT_MEMORY_ALLOC_KINDS},
    };
    int error = PLAIT_OK;
    for (size_t i = 0; i < plait_countof(pairs) && !error; i++)
        if (pairs[i][1][0])
            error = plait_info_set(info, pairs[i][0], pairs[i][1]);
    return error;
}
