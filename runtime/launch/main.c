/* mpirun: from a command line to a plan, which the daemon in this same process carries out. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "config.h"
#include "runtime/launch/app.h"
#include "runtime/launch/host.h"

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

static int place(const struct plait_options *options, struct plait_host *host,
                 struct plait_map *map)
{
    int *counts = plait_must(calloc(options->program_count, sizeof *counts));
    for (int i = 0; i < options->program_count; i++)
        counts[i] = options->programs[i].count;
    struct plait_wishes wishes = {
        .app_count = options->program_count,
        .counts = counts,
        .oversubscribe = plait_param_number(PLAIT_PARAM_rmaps_base_oversubscribe),
        .hwthreads = plait_param_number(PLAIT_PARAM_hwloc_base_use_hwthreads_as_cpus),
    };
    int error = PLAIT_OK;
    if (!plait_place_parse_binding(plait_param_text(PLAIT_PARAM_hwloc_base_binding_policy),
                                   &wishes))
        error = plait_param_reject(PLAIT_PARAM_hwloc_base_binding_policy,
                                   "--bind-to takes none, core or hwthread, which "
                                   ":overload-allowed may follow");
    if (!error)
        error = plait_host_count_slots(&options->hosts, &host->slots);
    if (!error)
        error = plait_host_discover(host, plait_place_needs_topology(&wishes));
    if (!error)
        error = plait_place_ranks(host, &wishes, map);
    free(counts);
    return error;
}

static void report_bindings(const struct plait_map *map)
{
    for (int rank = 0; rank < map->size; rank++) {
        char text[256];
        plait_place_describe(&map->seats[rank], text, sizeof text);
        fprintf(stderr, "mpirun: rank %d is %s\n", rank, text);
    }
}

static int make_plan(const struct plait_options *options, struct plait_host *host,
                     struct plait_plan *plan)
{
    int error = plait_param_load();
    if (!error)
        error = plait_param_export();
    for (int i = 0; i < options->program_count && !error; i++)
        error = plait_app_prepare(&options->programs[i], &plan->apps[i]);
    if (!error)
        error = place(options, host, &plan->map);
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
    struct plait_host host = {0};
    struct plait_plan plan = {.apps =
                                  plait_must(calloc(options->program_count, sizeof *plan.apps))};
    int error = make_plan(options, &host, &plan);
    if (!error && plait_param_number(PLAIT_PARAM_hwloc_base_report_bindings))
        report_bindings(&plan.map);
    int status = error ? refuse(error) : plait_daemon_run(&plan);

    for (int i = 0; i < options->program_count; i++)
        plait_app_release(&plan.apps[i]);
    free(plan.apps);
    free(plan.map.seats);
    if (host.topology)
        hwloc_topology_destroy(host.topology);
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
