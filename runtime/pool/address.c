#include "runtime/pool/address.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"
#include "runtime/tree/ticket.h"
#include "runtime/wire/registry.h"

#define FORM "1"

static bool write_line(int file, const char *ticket)
{
    return dprintf(file, PLAIT_ADDRESS_MARK FORM " %s", ticket) > 0;
}

/* A reader never sees half a file, and an old one does not pass its permissions on. */
static bool replace_file(const char *path, const char *ticket)
{
    char *draft = plait_format("%s.XXXXXX", path);
    int file = mkostemp(draft, O_CLOEXEC);
    bool done = file >= 0 && write_line(file, ticket);
    if (file >= 0) {
        done = close(file) == 0 && done && rename(draft, path) == 0;
        int cause = errno;
        if (!done)
            unlink(draft);
        errno = cause;
    }
    free(draft);
    return done;
}

int plait_address_report(const char *path, const char *ticket)
{
    struct stat status;
    bool done;
    if (strcmp(path, "-") == 0 || strcmp(path, "+") == 0)
        done = write_line(*path == '-' ? STDOUT_FILENO : STDERR_FILENO, ticket);
    else if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return plait_fail(
            PLAIT_ERR_ARG,
            "--report-uri is '%.200s', which is no plain file; name one, or - for standard output",
            path);
    else
        done = replace_file(path, ticket);
    return done ? PLAIT_OK
                : plait_fail(PLAIT_ERR_ARG, "cannot write the address to '%.200s': %s", path,
                             strerror(errno));
}

static int take_line(char **words, int line, void *state)
{
    (void)line;
    char **out = state;
    if (*out)
        return plait_fail(PLAIT_ERR_ARG, "there is a second address; keep one");
    if (strcmp(words[0], "plait-dvm") != 0 || !words[1])
        return plait_fail(PLAIT_ERR_ARG, "this is no address that plait-dvm --report-uri wrote");
    if (strcmp(words[1], FORM) != 0)
        return plait_fail(PLAIT_ERR_ARG,
                          "the address has form %.20s, and this Plait reads form " FORM
                          "; use the mpirun of the virtual machine's installation",
                          words[1]);
    char text[PLAIT_TICKET_TEXT] = "";
    size_t length = 0;
    for (char **word = words + 2; *word && length < sizeof text; word++)
        length +=
            snprintf(text + length, sizeof text - length, "%s%c", *word, word[1] ? ' ' : '\n');
    char version[PLAIT_VERSION_TEXT];
    if (words[2] && words[3] && strcmp(words[3], plait_ticket_version(version)) != 0)
        return plait_fail(
            PLAIT_ERR_ARG,
            "the virtual machine is version %.40s, and this Plait is version %s; use the "
            "mpirun of its installation",
            words[3], version);
    struct plait_ticket ticket;
    if (length >= sizeof text || plait_ticket_parse(text, &ticket))
        return plait_fail(
            PLAIT_ERR_ARG,
            "the address is cut short or changed; have plait-dvm --report-uri write it again");
    *out = plait_must(strdup(text));
    return PLAIT_OK;
}

static int read_file(const char *path, char **ticket)
{
    int error = plait_textfile_read(&(struct plait_textfile){
        .kind = "address file", .path = path, .take = take_line, .state = ticket});
    if (error) {
        free(*ticket);
        *ticket = NULL;
    }
    return error;
}

void plait_address_retract(const char *path, const char *ticket)
{
    struct stat status;
    char *found = NULL;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && !read_file(path, &found) && found &&
        strcmp(found, ticket) == 0)
        unlink(path);
    free(found);
}

int plait_address_register(const char *ticket)
{
    return plait_registry_add(PLAIT_SHELF_MACHINES, FORM, ticket);
}

struct search {
    int wanted; /* a process, or 0 for any */
    int count;
    pid_t found[2];
    char **ticket;
};

static bool visit(void *state, const struct plait_registry_entry *entry, const char *path)
{
    (void)path;
    struct search *search = state;
    if (search->wanted && entry->owner != search->wanted)
        return true;
    if (!search->count)
        *search->ticket = plait_must(strdup(entry->value));
    search->found[search->count++] = entry->owner;
    return search->count < 2;
}

int plait_address_find(const char *wish, char **ticket)
{
    *ticket = NULL;
    struct search search = {.ticket = ticket};
    bool by_process = strncmp(wish, "pid:", 4) == 0;
    if (!by_process && strcmp(wish, "search") != 0)
        return read_file(strncmp(wish, "file:", 5) == 0 ? wish + 5 : wish, ticket);
    if (by_process &&
        plait_read_number("the number after pid:", wish + 4, 1, INT_MAX, &search.wanted))
        return PLAIT_ERR_ARG;
    plait_registry_search(PLAIT_SHELF_MACHINES, FORM, visit, &search);
    if (search.count == 1)
        return PLAIT_OK;
    free(*ticket);
    *ticket = NULL;
    if (search.count)
        return plait_fail(
            PLAIT_ERR_ARG,
            "you run several virtual machines on this host; give --dvm pid:%d, pid:%d or file:PATH",
            search.found[0], search.found[1]);
    return plait_fail(
        PLAIT_ERR_ARG,
        "you run no virtual machine on this host%s%.20s; start plait-dvm, or give --dvm file:PATH",
        by_process ? " as process " : "", by_process ? wish + 4 : "");
}
