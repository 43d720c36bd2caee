/* The allocations of Slurm, Grid Engine, PBS and LSF. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/place/roster.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"

enum { NAME_ROOM = PLAIT_HOST_NAME_LIMIT + 1 };

/* NULL if it is unset or empty. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static int blame_variable(const char *name)
{
    return plait_fail(PLAIT_ERR_ARG, "%s is '%.100s': %s", name, variable(name),
                      plait_error_text());
}

/* Adds the names that `pattern` stands for, each after the `length` bytes that `name` has. Every
 * pair of brackets adds a digit at least, so the limit on a name's length bounds the depth. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int expand(struct plait_roster *roster, const char *pattern, char *name, size_t length)
{
    size_t plain = strcspn(pattern, "[,");
    if (length + plain > PLAIT_HOST_NAME_LIMIT)
        return plait_fail(PLAIT_ERR_ARG, "a name is over the limit of %d bytes",
                          PLAIT_HOST_NAME_LIMIT);
    memcpy(name + length, pattern, plain);
    length += plain;
    name[length] = '\0';
    if (pattern[plain] != '[') {
        if (roster->count == PLAIT_MAX_HOSTS)
            return plait_fail(PLAIT_ERR_ARG, "a job has at most %d hosts", PLAIT_MAX_HOSTS);
        return plait_roster_add_name(roster, name, 0);
    }
    const char *next = pattern + plain, *close = strchr(next, ']');
    do {
        const char *start = ++next;
        int first = 0;
        bool valid = close && plait_scan_number(&next, &first);
        int width = (int)(next - start), last = first;
        if (valid && *next == '-') {
            next++;
            valid = plait_scan_number(&next, &last);
        }
        if (!valid || last < first || (*next != ',' && next != close))
            return plait_fail(PLAIT_ERR_ARG, "brackets hold numbers and ranges, as in n[01-04,7]");
        for (int number = first; number <= last; number++) {
            int digits = snprintf(name + length, NAME_ROOM - length, "%0*d", width, number);
            if (expand(roster, close + 1, name, length + digits))
                return PLAIT_ERR_ARG;
        }
    } while (next != close);
    return PLAIT_OK;
}

static int expand_list(struct plait_roster *roster, const char *list)
{
    do {
        char name[NAME_ROOM];
        if (expand(roster, list, name, 0))
            return PLAIT_ERR_ARG;
        for (bool inside = false; *list && (inside || *list != ','); list++)
            inside = *list == '[' || (inside && *list != ']');
    } while (*list++);
    return PLAIT_OK;
}

/* Reads "4(x2),3", if that has one count for each host. */
static bool spread_counts(struct plait_roster *roster, const char *text, int divisor)
{
    int host = 0;
    do {
        int count = 0, repeats = 1;
        if (!plait_scan_number(&text, &count) || count < 1 || count > PLAIT_MAX_RANKS_PER_HOST)
            return false;
        if (strncmp(text, "(x", 2) == 0) {
            text += 2;
            if (!plait_scan_number(&text, &repeats) || *text++ != ')')
                return false;
        }
        if (repeats > roster->count - host || (*text && *text != ','))
            return false;
        while (repeats-- > 0)
            roster->mentions[host++].slots = count < divisor ? 1 : count / divisor;
    } while (*text++);
    return host == roster->count;
}

static int read_slurm(struct plait_roster *roster, const char *source)
{
    if (expand_list(roster, variable(source)))
        return blame_variable(source);
    const char *tasks = variable("SLURM_TASKS_PER_NODE");
    const char *cpus = variable("SLURM_JOB_CPUS_PER_NODE"), *each = variable("SLURM_CPUS_PER_TASK");
    /* Inside a step, the tasks are those of the step's own hosts. */
    if ((tasks && spread_counts(roster, tasks, 1)) || (!tasks && !cpus))
        return PLAIT_OK;
    int divisor = 1;
    if (each &&
        plait_read_number("SLURM_CPUS_PER_TASK", each, 1, PLAIT_MAX_RANKS_PER_HOST, &divisor))
        return PLAIT_ERR_ARG;
    if (cpus && spread_counts(roster, cpus, divisor))
        return PLAIT_OK;
    plait_error_describe(PLAIT_ERR_ARG, "it takes a count for each of the %d hosts, as in 4(x2),3",
                         roster->count);
    return blame_variable(cpus ? "SLURM_JOB_CPUS_PER_NODE" : "SLURM_TASKS_PER_NODE");
}

static int add_counted(struct plait_roster *roster, const char *name, const char *count)
{
    int slots = 0;
    if (plait_read_number("the slot count", count ? count : "", 1, PLAIT_MAX_RANKS_PER_HOST,
                          &slots))
        return PLAIT_ERR_ARG;
    return plait_roster_add_name(roster, name, slots);
}

/* The queue and the processors follow. */
static int take_counted(char **words, int line, void *roster)
{
    (void)line;
    return add_counted(roster, words[0], words[1]);
}

static int take_slot(char **words, int line, void *roster)
{
    (void)line;
    if (words[1])
        return plait_fail(PLAIT_ERR_ARG, "cannot read '%.100s'; a line has one name", words[1]);
    return plait_roster_add_name(roster, words[0], 1);
}

static int read_grid_engine(struct plait_roster *roster, const char *source)
{
    return plait_textfile_read(&(struct plait_textfile){
        .kind = source, .path = variable(source), .take = take_counted, .state = roster});
}

static int read_node_file(struct plait_roster *roster, const char *source)
{
    return plait_textfile_read(&(struct plait_textfile){
        .kind = source, .path = variable(source), .take = take_slot, .state = roster});
}

static int read_pairs(struct plait_roster *roster, const char *source)
{
    char *copy = plait_must(strdup(variable(source))), *rest = NULL;
    int error = PLAIT_OK;
    for (char *name = strtok_r(copy, " \t", &rest); name && !error;
         name = strtok_r(NULL, " \t", &rest))
        error = add_counted(roster, name, strtok_r(NULL, " \t", &rest));
    free(copy);
    if (!error && !roster->count)
        error = plait_fail(PLAIT_ERR_ARG, "it takes names, each followed by its slots");
    return error ? blame_variable(source) : PLAIT_OK;
}

int plait_roster_read_allocation(struct plait_roster *roster, enum plait_batch *batch)
{
    static const struct {
        const char *source;
        enum plait_batch batch;
        int (*read)(struct plait_roster *roster, const char *source);
    } systems[] = {
        {"SLURM_JOB_NODELIST", PLAIT_BATCH_SLURM, read_slurm},
        {"SLURM_NODELIST", PLAIT_BATCH_SLURM, read_slurm},
        {"PE_HOSTFILE", PLAIT_BATCH_GRID_ENGINE, read_grid_engine},
        {"PBS_NODEFILE", PLAIT_BATCH_PBS, read_node_file},
        {"LSB_MCPU_HOSTS", PLAIT_BATCH_LSF, read_pairs},
        {"LSB_DJOB_HOSTFILE", PLAIT_BATCH_LSF, read_node_file},
    };
    for (size_t i = 0; i < plait_countof(systems); i++) {
        if (variable(systems[i].source)) {
            *batch = systems[i].batch;
            return systems[i].read(roster, systems[i].source);
        }
    }
    return PLAIT_OK;
}
