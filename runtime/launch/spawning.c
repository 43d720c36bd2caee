#include "runtime/launch/spawning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/place/textfile.h"
#include "runtime/tree/writer.h"

/* One NAME=VALUE to a line. */
static int add_variables(struct plait_words *exports, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        const char *equals = memchr(text, '=', length);
        if (length && (!equals || equals == text))
            return plait_fail(PLAIT_ERR_ARG, "env has the line '%.*s'; write NAME=VALUE on each",
                              length < 100 ? (int)length : 100, text);
        if (length)
            plait_words_put(exports, plait_format("%.*s", (int)length, text));
    }
    return PLAIT_OK;
}

/* Other keys are hints for other libraries. */
static int take_hint(struct plait_order *order, int index, const char *key, const char *value)
{
    struct plait_program *program = &order->options.programs[index];
    struct plait_lease *lease = &order->demand.lease;
    int length = (int)strlen(key);
    if (plait_is_among(key, length, "host hosts"))
        plait_words_append(&program->hosts, value);
    else if (plait_is_among(key, length, "hostfile"))
        program->hostfile = value;
    else if (plait_is_among(key, length, "add-host"))
        plait_words_append(&lease->added, value);
    else if (plait_is_among(key, length, "add-hostfile"))
        lease->added_hostfile = value;
    else if (plait_is_among(key, length, "wdir"))
        program->directory = value;
    else if (plait_is_among(key, length, "path"))
        order->folders[index] = value;
    else if (plait_is_among(key, length, "soft"))
        order->demand.soft[index] = value;
    else if (plait_is_among(key, length, "env"))
        return add_variables(&program->exports, value);
    else if (plait_is_among(key, length, "map-by") && !lease->mapping)
        lease->mapping = value;
    return PLAIT_OK;
}

static int read_program(struct plait_reader *reader, struct plait_reader inherited,
                        struct plait_order *order)
{
    int index = order->options.program_count++, error = PLAIT_OK;
    struct plait_program *program = &order->options.programs[index];
    plait_reader_list(&inherited, &program->exports);
    program->count = plait_reader_number(reader, 1, INT32_MAX);
    plait_reader_list(reader, &program->arguments);
    reader->broken |= !program->arguments.count;
    for (int left = plait_reader_count(reader) / 2; left > 0 && !error; left--) {
        const char *key = plait_reader_word(reader);
        error = take_hint(order, index, key, plait_reader_word(reader));
    }
    if (!error && program->count > PLAIT_MAX_RANKS)
        return plait_fail(PLAIT_ERR_ARG, "maxprocs is %d; the limit is %d", program->count,
                          PLAIT_MAX_RANKS);
    return error;
}

int plait_order_read(const struct plait_message *heritage, const struct plait_message *errand,
                     struct plait_order *order)
{
    struct plait_reader inherited = plait_message_read(heritage),
                        reader = plait_message_read(errand);
    order->pool = plait_reader_word(&inherited);
    order->port = plait_reader_word(&reader);
    order->directory = plait_reader_word(&reader);
    int count = plait_reader_count(&reader), error = PLAIT_OK;
    order->options.input_rank = -1;
    order->options.programs = plait_must(calloc(count + 1, sizeof *order->options.programs));
    order->folders = plait_must(calloc(count + 1, sizeof *order->folders));
    order->demand = (struct plait_demand){.programs = order->options.programs,
                                          .count = count,
                                          .soft = plait_must(calloc(count + 1, sizeof(char *))),
                                          .lease.spawned = true};
    for (int i = 0; i < count && !error && !reader.broken; i++)
        error = read_program(&reader, inherited, order);
    if (!error && (!count || reader.broken || reader.left))
        return plait_fail(PLAIT_ERR_INTERN, "mpirun cannot understand the request");
    return error;
}

int plait_order_receive(struct plait_order *order)
{
    *order = (struct plait_order){0};
    struct plait_message messages[2];
    for (int i = 0; i < 2; i++) {
        order->blocks[i] = plait_message_get(STDIN_FILENO, &messages[i]);
        if (!order->blocks[i]) {
            fputs("mpirun: only another mpirun starts the head of a spawned job\n", stderr);
            return PLAIT_ERR_OTHER;
        }
    }
    int error = plait_order_read(&messages[0], &messages[1], order);
    const char *text = plait_error_text();
    if (error)
        plait_message_put(STDIN_FILENO, &(struct plait_message){.type = PLAIT_MESSAGE_OUTCOME,
                                                                .number = PLAIT_ERR_SPAWN,
                                                                .data = text,
                                                                .size = strlen(text) + 1});
    return error;
}

void plait_order_apply(const struct plait_order *order, struct plait_plan *plan)
{
    plan->pool = order->pool;
    plan->parent = order->port;
    plan->directory = order->directory;
    /* This host may lack the folder of a parent on another. */
    if (chdir(order->directory) == 0)
        setenv("PWD", order->directory, 1);
    for (int i = 0; i < plan->app_count; i++)
        if (order->folders[i])
            plan->apps[i].folders = plait_format("%s", order->folders[i]);
}

void plait_order_release(struct plait_order *order)
{
    plait_options_release(&order->options);
    plait_words_clear(&order->demand.lease.added);
    free(order->demand.soft);
    free(order->folders);
    free(order->blocks[0]);
    free(order->blocks[1]);
}
