#include "runtime/tree/launcher.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "runtime/wire/contact.h"

static const char *const settings[] = {"PLAIT_", "OMPI_MCA_", NULL};

static bool is_listed(const char *list, const char *name)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

static bool is_allowed(const char *name, const char *other_name)
{
    const char *list = plait_param_text(PLAIT_PARAM_plm);
    bool excluding = *list == '^';
    return !*list || (is_listed(list + excluding, name) ||
                      is_listed(list + excluding, other_name)) != excluding;
}

int plait_launcher_choose(enum plait_batch batch, enum plait_launcher *out, char **why)
{
    const char *reason = "the job is in no allocation of Slurm or Grid Engine";
    if (batch == PLAIT_BATCH_SLURM) {
        if (is_allowed("slurm", "srun")) {
            *out = PLAIT_LAUNCHER_SLURM;
            *why = plait_format("srun, because the job is in a Slurm allocation");
            return PLAIT_OK;
        }
        reason = "the parameter plm rules out slurm";
    }
    if (!is_allowed("rsh", "ssh"))
        return plait_param_reject(PLAIT_PARAM_plm, "that leaves no launcher for this job; there "
                                                   "are rsh and, in an allocation, slurm");
    if (batch == PLAIT_BATCH_GRID_ENGINE) {
        if (plait_param_number(PLAIT_PARAM_plm_rsh_disable_qrsh)) {
            reason = "plm_rsh_disable_qrsh rules out qrsh";
        } else if (plait_param_source(PLAIT_PARAM_plm_rsh_agent) > PLAIT_SOURCE_SITE_FILE) {
            reason = "plm_rsh_agent is set, which outranks qrsh";
        } else {
            *out = PLAIT_LAUNCHER_GRID_ENGINE;
            *why = plait_format("qrsh -inherit, because the job is in a Grid Engine allocation");
            return PLAIT_OK;
        }
    }
    *out = PLAIT_LAUNCHER_RSH;
    *why = plait_format(
        "rsh (plm_rsh_agent is '%s'), %s, because %s", plait_param_text(PLAIT_PARAM_plm_rsh_agent),
        plait_launcher_radix(*out) == INT_MAX ? "from mpirun alone" : "as a tree", reason);
    return PLAIT_OK;
}

int plait_launcher_radix(enum plait_launcher launcher)
{
    bool flat =
        launcher != PLAIT_LAUNCHER_RSH || plait_param_number(PLAIT_PARAM_plm_rsh_no_tree_spawn);
    return flat ? INT_MAX : (int)plait_param_number(PLAIT_PARAM_routed_radix);
}

char *plait_launcher_program(void)
{
    const char *prefix = plait_param_text(PLAIT_PARAM_plm_base_prefix);
    if (*prefix)
        return plait_format("%s/bin/mpirun", prefix);
    char *own = plait_param_number(PLAIT_PARAM_plm_base_no_prefix)
                    ? NULL
                    : realpath("/proc/self/exe", NULL);
    return own ? own : plait_format("mpirun");
}

void plait_launcher_self(const char *flag, struct plait_app *out)
{
    /* A new installation may have replaced the file, which the link still leads to. */
    static const char self[] = "/proc/self/exe";
    char *path = realpath(self, NULL);
    out->path = path ? path : plait_format("%s", self);
    plait_words_append(&out->arguments, "mpirun");
    plait_words_append(&out->arguments, flag);
    for (char **variable = environ; *variable; variable++)
        plait_words_append(&out->environment, *variable);
}

/* Splits at blanks. Quotes keep a word together, as in -o "ProxyCommand=nc %h 22". */
static void append_split(struct plait_words *words, const char *text)
{
    char *word = plait_must(malloc(strlen(text) + 1));
    while (*(text += strspn(text, " \t"))) {
        size_t length = 0;
        for (char quote = 0; *text && (quote || !isblank((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                word[length++] = *text;
        }
        word[length] = 0;
        plait_words_append(words, word);
    }
    free(word);
}

/* A backslash is the one way to quote that sh, csh and fish read alike. */
static int append_remote(struct plait_words *words, const char *host, const char *program)
{
    if (*host == '-')
        return plait_fail(PLAIT_ERR_ARG, "'%.100s' is no host's name", host);
    if (strchr(program, '\n'))
        return plait_fail(PLAIT_ERR_ARG, "the path of the daemon has a line break, which not every "
                                         "shell can be given; use another --prefix");
    char *quoted = plait_must(malloc(2 * strlen(program) + 1)), *end = quoted;
    for (const unsigned char *next = (const unsigned char *)program; *next; next++) {
        if (*next < 0x80 && !isalnum(*next) && !strchr("/._-+,:@", *next))
            *end++ = '\\';
        *end++ = (char)*next;
    }
    *end = 0;
    plait_words_append(words, host);
    plait_words_insert(words, words->count, plait_format("exec %s " PLAIT_DAEMON_FLAG, quoted));
    free(quoted);
    return PLAIT_OK;
}

/* Takes the first that exists of the commands between the colons. */
static int find_agent(struct plait_app *app)
{
    struct plait_words all = {0};
    append_split(&all, plait_param_text(PLAIT_PARAM_plm_rsh_agent));
    for (size_t i = 0; i < all.count && !app->path; i++) {
        plait_words_clear(&app->arguments);
        for (; i < all.count && strcmp(all.items[i], ":") != 0; i++)
            plait_words_append(&app->arguments, all.items[i]);
        if (app->arguments.count)
            plait_app_find(app);
    }
    plait_words_clear(&all);
    if (!app->path)
        return plait_param_reject(PLAIT_PARAM_plm_rsh_agent, "no such program is in PATH");
    /* No X11, and no terminal, which would echo the ticket. */
    if (strcmp(basename(app->path), "ssh") == 0)
        append_split(&app->arguments, "-x -T");
    append_split(&app->arguments, plait_param_text(PLAIT_PARAM_plm_rsh_args));
    return PLAIT_OK;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes != NULL;
}

static int make_srun(const char *program, char *const *hosts, int count, struct plait_app *app)
{
    /* One task on each host, with all that the job has there and next to any other step. */
    append_split(&app->arguments, "srun --ntasks-per-node=1 --cpu-bind=none --overlap --mpi=none "
                                  "--kill-on-bad-exit=1 --wait=0 --input=all --export=ALL");
    plait_words_insert(&app->arguments, app->arguments.count, plait_format("--nodes=%d", count));
    plait_words_insert(&app->arguments, app->arguments.count, plait_format("--ntasks=%d", count));
    char *list = plait_format("--nodelist=%s", hosts[0]);
    for (int i = 1; i < count; i++) {
        char *longer = plait_format("%s,%s", list, hosts[i]);
        free(list);
        list = longer;
    }
    plait_words_insert(&app->arguments, app->arguments.count, list);
    append_split(&app->arguments, plait_param_text(PLAIT_PARAM_plm_slurm_args));
    plait_words_append(&app->arguments, program);
    plait_words_append(&app->arguments, PLAIT_DAEMON_FLAG);
    return plait_app_find(app);
}

static int make_qrsh(struct plait_app *app)
{
    append_split(&app->arguments, "qrsh -inherit -V");
    const char *root = getenv("SGE_ROOT"), *architecture = getenv("ARC");
    if (plait_app_find(app) == PLAIT_OK)
        return PLAIT_OK;
    if (root && architecture)
        plait_words_replace(&app->arguments, 0, plait_format("%s/bin/%s/qrsh", root, architecture));
    return plait_app_find(app);
}

int plait_launcher_command(enum plait_launcher launcher, const char *program, char *const *hosts,
                           int count, struct plait_app *out)
{
    /* srun reads these as options, but they describe the ranks and not the daemons. */
    static const char *const for_ranks[] = {"SLURM_CPU_BIND",
                                            "SLURM_MEM_BIND",
                                            "SLURM_CPUS_PER_TASK=",
                                            "SRUN_CPUS_PER_TASK=",
                                            "SLURM_TRES_PER_TASK=",
                                            "SLURM_NTASKS_PER_",
                                            "SLURM_EXACT=",
                                            "SLURM_EXCLUSIVE=",
                                            "SLURM_HINT=",
                                            "SLURM_DISTRIBUTION=",
                                            "SLURM_HOSTFILE=",
                                            "SLURM_STD",
                                            NULL};
    for (char **variable = environ; *variable; variable++)
        if (launcher != PLAIT_LAUNCHER_SLURM || !starts_with_any(*variable, for_ranks))
            plait_words_append(&out->environment, *variable);
    if (launcher == PLAIT_LAUNCHER_SLURM)
        return make_srun(program, hosts, count, out);
    int error = launcher == PLAIT_LAUNCHER_RSH ? find_agent(out) : make_qrsh(out);
    return error ? error : append_remote(&out->arguments, hosts[0], program);
}

void plait_launcher_forward(enum plait_launcher launcher, struct plait_words *out)
{
    static const char *const allocation[] = {"SLURM_", NULL};
    static const char *const own[] = {PLAIT_CONTACT_VARIABLE,
                                      "SLURM_NODEID=",
                                      "SLURM_PROCID=",
                                      "SLURM_LOCALID=",
                                      "SLURM_STEP",
                                      "SLURM_TASK_PID=",
                                      NULL};
    for (char **variable = environ; *variable; variable++)
        if ((starts_with_any(*variable, settings) ||
             (launcher == PLAIT_LAUNCHER_SLURM && starts_with_any(*variable, allocation))) &&
            !starts_with_any(*variable, own))
            plait_words_append(out, *variable);
    /* The user's file may be on this host alone. Each host has its own site file. */
    for (enum plait_param param = 0; param < PLAIT_PARAM_COUNT; param++)
        if (plait_param_source(param) == PLAIT_SOURCE_USER_FILE)
            plait_words_put(out, plait_format("PLAIT_%s=%s", plait_param_row(param)->name,
                                              plait_param_text(param)));
}

static void assign(const char *assignment, bool set)
{
    size_t length = strcspn(assignment, "=");
    char *name = plait_must(strndup(assignment, length));
    if (set && assignment[length])
        setenv(name, assignment + length + 1, 1);
    else
        unsetenv(name);
    free(name);
}

void plait_launcher_forget(const char *const *prefixes)
{
    struct plait_words stale = {0};
    for (char **variable = environ; *variable; variable++)
        if (starts_with_any(*variable, prefixes))
            plait_words_append(&stale, *variable);
    for (size_t i = 0; i < stale.count; i++)
        assign(stale.items[i], false);
    plait_words_clear(&stale);
}

void plait_launcher_adopt(enum plait_launcher launcher, const struct plait_words *variables)
{
    static const char *const of_step[] = {"SLURM_", "SRUN_", "PMI_", "PMIX_", NULL};
    if (launcher == PLAIT_LAUNCHER_SLURM)
        plait_launcher_forget(of_step);
    if (launcher == PLAIT_LAUNCHER_MACHINE)
        plait_launcher_forget(settings);
    for (size_t i = 0; i < variables->count; i++)
        assign(variables->items[i], true);
}
