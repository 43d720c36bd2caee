/* mpirun: from a command line to a plan, which the daemon in this same process carries out. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "config.h"
#include "runtime/launch/app.h"

/* Else a pipe or socket could get the number of a standard stream. */
static void open_missing_streams(void)
{
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) != stream)
            exit(1);
}

/* Shows the fault that was described, and gives a shell's status for it. */
static int refuse(int error)
{
    fprintf(stderr, "mpirun: %s\n", plait_error_text());
    return error == PLAIT_ERR_NO_SUCH_FILE ? 127 : error == PLAIT_ERR_ACCESS ? 126 : 1;
}

static int place(const struct plait_options *options, struct plait_hosts *hosts,
                 struct plait_map *map)
{
    int error = plait_place_list_hosts(options, hosts);
    for (int i = 0; i < hosts->count && !error; i++) {
        struct plait_host *host = &hosts->members[i];
        if (host->local)
            error = plait_place_discover(host, hosts->needs_topology);
        else if (!host->processors)
            error = plait_fail(PLAIT_ERR_ARG, "'%.100s' is named, but jobs run only on this host",
                               host->name);
    }
    return error ? error : plait_place_job(options, hosts, map);
}

static int make_plan(const struct plait_options *options, struct plait_hosts *hosts,
                     struct plait_plan *plan)
{
    int error = plait_param_load();
    if (!error)
        error = plait_param_export();
    for (int i = 0; i < options->program_count && !error; i++)
        error = plait_app_prepare(&options->programs[i], &plan->apps[i]);
    if (!error)
        error = place(options, hosts, &plan->map);
    if (error)
        return error;
    if (options->input_rank >= plan->map.size)
        return plait_fail(PLAIT_ERR_ARG, "--stdin is %d; the job has ranks 0 to %d",
                          options->input_rank, plan->map.size - 1);
    plan->input_rank = options->input_rank;
    plan->timeout = options->timeout;
    plan->kill_delay = (int)plait_param_number(PLAIT_PARAM_odls_base_sigkill_timeout);
    plan->tag_output = plait_param_number(PLAIT_PARAM_orte_tag_output);
    plan->quiet = options->quiet;
    return PLAIT_OK;
}

static int launch(const struct plait_options *options)
{
    struct plait_hosts hosts = {0};
    struct plait_plan plan = {.apps =
                                  plait_must(calloc(options->program_count, sizeof *plan.apps))};
    int error = make_plan(options, &hosts, &plan);
    int status = error ? refuse(error) : plan.map.dry_run ? 0 : plait_daemon_run(&plan);

    for (int i = 0; i < options->program_count; i++)
        plait_app_release(&plan.apps[i]);
    free(plan.apps);
    plait_place_release_map(&plan.map);
    plait_place_release_hosts(&hosts);
    return status;
}

int main(int argc, char **argv)
{
    open_missing_streams();
    struct plait_options options;
    int status = 0, error = plait_options_parse(argv + (argc > 0), &options);
    if (error)
        status = refuse(error);
    else if (options.help)
        plait_options_show_help();
    else if (options.version)
        puts("mpirun (" PACKAGE_NAME ") " PACKAGE_VERSION);
    else
        status = launch(&options);
    plait_options_release(&options);
    return status;
}
