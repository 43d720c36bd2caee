#include "runtime/daemon/part.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void plait_part_write_job(const struct plait_plan *plan, struct plait_writer *out)
{
    char here[PATH_MAX];
    plait_writer_number(out, plan->map.size);
    plait_writer_number(out, plan->map.universe_size);
    plait_writer_number(out, plan->input_rank);
    plait_writer_number(out, isatty(STDOUT_FILENO));
    plait_writer_word(out, plan->directory             ? plan->directory
                           : getcwd(here, sizeof here) ? here
                                                       : "");
    plait_writer_word(out, plan->parent ? plan->parent : "");
    plait_writer_number(out, plan->app_count);
    for (const struct plait_app *app = plan->apps; app < plan->apps + plan->app_count; app++) {
        plait_writer_number(out, app->directory != NULL);
        if (app->directory)
            plait_writer_word(out, app->directory);
        plait_writer_word(out, app->folders ? app->folders : "");
        plait_writer_list(out, app->arguments.items, app->arguments.count);
        plait_writer_list(out, app->environment.items, app->environment.count);
    }
}

bool plait_part_read_job(const struct plait_message *message, struct plait_part *part)
{
    if (part->apps)
        return false;
    struct plait_reader reader = plait_message_read(message);
    part->name = message->job;
    part->size = plait_reader_number(&reader, 1, INT_MAX);
    part->universe_size = plait_reader_number(&reader, 0, INT_MAX);
    part->input_rank = plait_reader_number(&reader, -1, part->size - 1);
    part->terminal = plait_reader_number(&reader, 0, 1);
    part->directory = plait_must(strdup(plait_reader_word(&reader)));
    part->parent = plait_must(strdup(plait_reader_word(&reader)));
    part->app_count = plait_reader_count(&reader);
    part->apps = plait_must(calloc(part->app_count + 1, sizeof *part->apps));
    for (struct plait_app *app = part->apps; app < part->apps + part->app_count; app++) {
        if (plait_reader_number(&reader, 0, 1))
            app->directory = plait_must(strdup(plait_reader_word(&reader)));
        app->folders = plait_must(strdup(plait_reader_word(&reader)));
        plait_reader_list(&reader, &app->arguments);
        plait_reader_list(&reader, &app->environment);
        reader.broken |= app->arguments.count == 0;
    }
    return !reader.broken && !reader.left;
}

void plait_part_write_seat(const struct plait_map *map, int rank, struct plait_writer *out)
{
    const struct plait_seat *seat = &map->seats[rank];
    plait_writer_number(out, rank);
    plait_writer_number(out, seat->app);
    plait_writer_number(out, seat->crowded);
    plait_writer_cpuset(out, seat->cpuset);
}

bool plait_part_read_seats(const struct plait_message *message, struct plait_part *part)
{
    if (!part->apps || part->seats || message->number < 1 ||
        message->number > PLAIT_MAX_RANKS_PER_HOST)
        return false;
    struct plait_reader reader = plait_message_read(message);
    part->seats = plait_must(calloc(message->number, sizeof *part->seats));
    for (int last = -1; part->count < message->number && !reader.broken;) {
        struct plait_part_seat *seat = &part->seats[part->count++];
        last = seat->rank = plait_reader_number(&reader, last + 1, part->size - 1);
        seat->app = plait_reader_number(&reader, 0, part->app_count - 1);
        seat->crowded = plait_reader_number(&reader, 0, 1);
        seat->cpuset = plait_reader_cpuset(&reader);
    }
    return !reader.broken && !reader.left;
}

void plait_part_release(struct plait_part *part)
{
    for (int i = 0; i < part->app_count; i++)
        plait_app_release(&part->apps[i]);
    for (int i = 0; i < part->count; i++)
        hwloc_bitmap_free(part->seats[i].cpuset);
    free(part->directory);
    free(part->parent);
    free(part->apps);
    free(part->seats);
}

static int compare_rank(const void *rank, const void *seat)
{
    int wanted = *(const int *)rank, found = ((const struct plait_part_seat *)seat)->rank;
    return (wanted > found) - (wanted < found);
}

int plait_part_find(const struct plait_part *part, int rank)
{
    const struct plait_part_seat *seat =
        bsearch(&rank, part->seats, part->count, sizeof *part->seats, compare_rank);
    return seat ? (int)(seat - part->seats) : -1;
}
