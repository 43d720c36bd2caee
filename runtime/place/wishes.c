/* The syntax of --map-by, --rank-by and --bind-to, and their older spellings. */
#include "runtime/place/wishes.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/param.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"

#define PARTS "hwthread, core, l1cache, l2cache, l3cache, numa, package (socket)"

static bool is(const char *word, const char *words)
{
    return plait_is_among(word, (int)strlen(word), words);
}

static void set_text(char **field, const char *text)
{
    free(*field);
    *field = plait_must(strdup(text));
}

static bool read_level(const char *word, enum plait_level *out)
{
    for (enum plait_level level = 0; level < PLAIT_LEVELS; level++) {
        if (is(word, plait_level_name(level)) ||
            (level == PLAIT_LEVEL_PACKAGE && is(word, "socket skt")) ||
            (level == PLAIT_LEVEL_HOST && is(word, "board"))) {
            *out = level;
            return true;
        }
    }
    return false;
}

static int read_pattern(char **rest, struct plait_wishes *wishes)
{
    const char *count = strsep(rest, ":"), *part = strsep(rest, ":,");
    if (!part || !read_level(part, &wishes->pattern_level))
        return plait_fail(PLAIT_ERR_ARG, "write ppr:COUNT:PART, where PART is " PARTS " or node");
    wishes->map_level = wishes->pattern_level;
    return plait_read_number("the count after ppr", count, 1, PLAIT_MAX_RANKS_PER_HOST,
                             &wishes->pattern);
}

static int read_map_modifier(const char *word, struct plait_wishes *wishes)
{
    const char *width = plait_setting_value(word, "pe"), *file = plait_setting_value(word, "file");
    if (width)
        return plait_read_number("PE", width, 1, PLAIT_MAX_PROCESSORS, &wishes->width);
    if (file && wishes->mapping >= PLAIT_MAP_SEQUENCE) {
        set_text(&wishes->file, file);
    } else if (is(word, "span")) {
        if (wishes->mapping == PLAIT_MAP_FILL)
            wishes->mapping = PLAIT_MAP_SPAN;
    } else if (is(word, "oversubscribe nooversubscribe")) {
        wishes->oversubscribe = is(word, "oversubscribe");
        wishes->strict = !wishes->oversubscribe;
    } else if (is(word, "hwtcpus corecpus")) {
        wishes->hwthreads = is(word, "hwtcpus");
    } else if (is(word, "nolocal")) {
        wishes->no_local = true;
    } else if (is(word, "ordered") && wishes->cpu_list) {
        wishes->binding = PLAIT_BIND_LIST;
    } else {
        return plait_fail(PLAIT_ERR_ARG,
                          "'%.40s' is no modifier here; use PE=N, span, oversubscribe, "
                          "nooversubscribe, nolocal, hwtcpus, corecpus or, after seq and "
                          "rankfile, file=PATH",
                          word);
    }
    return PLAIT_OK;
}

static int read_mapping(char *rest, struct plait_wishes *wishes)
{
    const char *word = strsep(&rest, ":"), *list = plait_setting_value(word, "pe-list");
    int error = PLAIT_OK;
    if (list)
        set_text(&wishes->cpu_list, list);
    else if (is(word, "ppr"))
        error = read_pattern(&rest, wishes);
    else if (is(word, "node"))
        wishes->mapping = PLAIT_MAP_NODE;
    else if (is(word, "seq"))
        wishes->mapping = PLAIT_MAP_SEQUENCE;
    else if (is(word, "rankfile"))
        wishes->mapping = PLAIT_MAP_RANKFILE;
    else if (*word && !is(word, "slot") && !read_level(word, &wishes->map_level))
        return plait_fail(PLAIT_ERR_ARG, "--map-by takes slot, node, " PARTS
                                         ", ppr:COUNT:PART, seq or rankfile:file=PATH");
    while (rest && !error)
        error = read_map_modifier(strsep(&rest, ":,"), wishes);
    return error;
}

static int read_ranking(char *rest, struct plait_wishes *wishes)
{
    const char *word = strsep(&rest, ":");
    bool known = !rest;
    if (is(word, "slot")) {
        wishes->ranking = PLAIT_RANK_SLOT;
    } else if (is(word, "node")) {
        wishes->ranking = PLAIT_RANK_NODE;
    } else if (is(word, "fill")) {
        wishes->ranking = PLAIT_RANK_FILL;
    } else if (is(word, "span")) {
        wishes->ranking = PLAIT_RANK_SPAN;
    } else {
        known = read_level(word, &wishes->rank_level) && (!rest || is(rest, "span fill"));
        wishes->ranking = PLAIT_RANK_PART;
        if (rest)
            wishes->ranking = is(rest, "span") ? PLAIT_RANK_SPAN : PLAIT_RANK_FILL;
    }
    if (!known)
        return plait_fail(PLAIT_ERR_ARG, "--rank-by takes slot, node, fill, span, or one of " PARTS
                                         ", which :span or :fill may follow");
    return PLAIT_OK;
}

static int read_binding(char *rest, struct plait_wishes *wishes)
{
    const char *word = strsep(&rest, ":");
    bool listed = is(word, "cpu-list cpulist");
    if (is(word, "none"))
        wishes->binding = PLAIT_BIND_NONE;
    else if (listed)
        wishes->binding = PLAIT_BIND_LIST;
    else if (read_level(word, &wishes->bind_level))
        wishes->binding = PLAIT_BIND_PART;
    else if (*word)
        return plait_fail(PLAIT_ERR_ARG, "--bind-to takes none, " PARTS " or cpu-list:ordered");
    if (listed && !wishes->cpu_list)
        return plait_fail(PLAIT_ERR_ARG, "give the list with --cpu-list");
    while (rest) {
        word = strsep(&rest, ":,");
        if (is(word, "overload-allowed overload no-overload"))
            wishes->overload = !is(word, "no-overload");
        else if (is(word, "if-supported"))
            wishes->if_supported = true;
        else if (!listed || !is(word, "ordered"))
            return plait_fail(PLAIT_ERR_ARG, "the modifiers of --bind-to are overload-allowed, "
                                             "no-overload and if-supported");
    }
    return PLAIT_OK;
}

static int read_policy(enum plait_param param, int (*read)(char *, struct plait_wishes *),
                       struct plait_wishes *wishes)
{
    if (!*plait_param_text(param))
        return PLAIT_OK;
    char *text = plait_must(strdup(plait_param_text(param)));
    int error = read(text, wishes);
    free(text);
    return error ? plait_param_reject(param, "%s", plait_error_text()) : PLAIT_OK;
}

/* The value of a parameter that says the same as `rival`, or 0 if that has a higher source. */
static int unless_outranked(enum plait_param param, enum plait_param rival)
{
    return plait_param_source(param) < plait_param_source(rival) ? 0
                                                                 : (int)plait_param_number(param);
}

static int old_mapping(enum plait_param param)
{
    return unless_outranked(param, PLAIT_PARAM_rmaps_base_mapping_policy);
}

static void read_old_mappings(struct plait_wishes *wishes)
{
    if (old_mapping(PLAIT_PARAM_rmaps_base_byslot))
        wishes->mapping = PLAIT_MAP_FILL;
    if (old_mapping(PLAIT_PARAM_rmaps_base_bynode))
        wishes->mapping = PLAIT_MAP_NODE;
    if (old_mapping(PLAIT_PARAM_rmaps_base_bycore))
        wishes->map_level = PLAIT_LEVEL_CORE;
    if (is(plait_param_text(PLAIT_PARAM_rmaps), "seq"))
        wishes->mapping = PLAIT_MAP_SEQUENCE;
    if (!wishes->width || old_mapping(PLAIT_PARAM_rmaps_base_cpus_per_proc))
        wishes->width = (int)plait_param_number(PLAIT_PARAM_rmaps_base_cpus_per_proc);

    int per_host = old_mapping(PLAIT_PARAM_rmaps_ppr_n_pernode);
    if (per_host || old_mapping(PLAIT_PARAM_rmaps_ppr_pernode)) {
        wishes->pattern = per_host ? per_host : 1;
        wishes->pattern_level = PLAIT_LEVEL_HOST;
    }
    if (old_mapping(PLAIT_PARAM_rmaps_ppr_n_persocket)) {
        wishes->pattern = old_mapping(PLAIT_PARAM_rmaps_ppr_n_persocket);
        wishes->binding = PLAIT_BIND_PART;
        wishes->pattern_level = wishes->map_level = wishes->bind_level = PLAIT_LEVEL_PACKAGE;
    }
    enum plait_param path = PLAIT_PARAM_rmaps_rank_file_path;
    if (*plait_param_text(path) &&
        (wishes->mapping == PLAIT_MAP_RANKFILE
             ? !wishes->file
             : plait_param_source(path) >=
                   plait_param_source(PLAIT_PARAM_rmaps_base_mapping_policy))) {
        wishes->mapping = PLAIT_MAP_RANKFILE;
        set_text(&wishes->file, plait_param_text(path));
    }
}

/* PE asks for binding by itself. */
static bool bind_if_wide(struct plait_wishes *wishes)
{
    if (!wishes->width || wishes->binding == PLAIT_BIND_LIST)
        return false;
    wishes->binding = PLAIT_BIND_PART;
    wishes->bind_level = wishes->hwthreads ? PLAIT_LEVEL_HWTHREAD : PLAIT_LEVEL_CORE;
    return true;
}

/* A --bind-to from a lower source than the PE yields to it. */
static int read_bindings(struct plait_wishes *wishes)
{
    enum plait_param policy = PLAIT_PARAM_hwloc_base_binding_policy;
    if (bind_if_wide(wishes)) {
        if (plait_param_source(policy) < plait_param_source(PLAIT_PARAM_rmaps_base_cpus_per_proc) ||
            plait_param_source(policy) < plait_param_source(PLAIT_PARAM_rmaps_base_mapping_policy))
            return PLAIT_OK;
    }
    if (plait_param_source(policy) != PLAIT_SOURCE_DEFAULT &&
        read_policy(policy, read_binding, wishes))
        return PLAIT_ERR_ARG;
    bool core = unless_outranked(PLAIT_PARAM_hwloc_base_bind_to_core, policy);
    if (core || unless_outranked(PLAIT_PARAM_hwloc_base_bind_to_socket, policy)) {
        wishes->binding = PLAIT_BIND_PART;
        wishes->bind_level = core ? PLAIT_LEVEL_CORE : PLAIT_LEVEL_PACKAGE;
    }
    if (wishes->width > 1 && wishes->binding != PLAIT_BIND_NONE &&
        (wishes->binding == PLAIT_BIND_LIST || wishes->bind_level < PLAIT_LEVEL_CORE))
        return plait_fail(PLAIT_ERR_ARG,
                          "PE=%d gives each rank cpus of its own; it goes with --bind-to core, "
                          "hwthread or none",
                          wishes->width);
    return PLAIT_OK;
}

/* Where only binding is asked for, two ranks are best side by side, and more are best spread over
 * all of the memory. Open MPI does the same. */
static void choose_default_parts(struct plait_wishes *wishes)
{
    if (wishes->binding != PLAIT_BIND_PART || wishes->mapping != PLAIT_MAP_FILL ||
        wishes->map_level || wishes->pattern || wishes->width ||
        plait_param_source(PLAIT_PARAM_rmaps_base_mapping_policy) != PLAIT_SOURCE_DEFAULT ||
        plait_param_number(PLAIT_PARAM_rmaps_base_byslot))
        return;
    int ranks = 0;
    for (int i = 0; i < wishes->program_count && ranks <= 2; i++)
        ranks += wishes->programs[i].count ? wishes->programs[i].count : PLAIT_MAX_RANKS;
    wishes->map_level = ranks <= 2 ? PLAIT_LEVEL_CORE : PLAIT_LEVEL_NUMA;
    wishes->apart = true;
}

static void rank_as_mapped(struct plait_wishes *wishes)
{
    wishes->rank_level = wishes->map_level;
    if (wishes->mapping == PLAIT_MAP_NODE)
        wishes->ranking = PLAIT_RANK_NODE;
    else if (wishes->mapping == PLAIT_MAP_SPAN)
        wishes->ranking = PLAIT_RANK_FILL;
}

int plait_wishes_read(struct plait_wishes *wishes)
{
    enum plait_param over = PLAIT_PARAM_rmaps_base_oversubscribe;
    enum plait_param strict = PLAIT_PARAM_rmaps_base_no_oversubscribe;
    wishes->strict = unless_outranked(strict, over);
    wishes->oversubscribe = plait_param_number(over) && !wishes->strict;
    wishes->hwthreads = plait_param_number(PLAIT_PARAM_hwloc_base_use_hwthreads_as_cpus);
    wishes->no_local = plait_param_number(PLAIT_PARAM_rmaps_base_no_schedule_local);
    wishes->physical = plait_param_number(PLAIT_PARAM_rmaps_rank_file_physical);
    const char *list = plait_param_text(PLAIT_PARAM_hwloc_base_cpu_list);
    if (!*list)
        list = plait_param_text(PLAIT_PARAM_hwloc_base_cpu_set);
    if (*list)
        set_text(&wishes->cpu_list, list);

    if (read_policy(PLAIT_PARAM_rmaps_base_mapping_policy, read_mapping, wishes))
        return PLAIT_ERR_ARG;
    read_old_mappings(wishes);
    wishes->hwthreads |= wishes->map_level == PLAIT_LEVEL_HWTHREAD;
    if (wishes->mapping == PLAIT_MAP_RANKFILE && !wishes->file)
        return plait_fail(PLAIT_ERR_ARG, "--map-by rankfile needs a file: add :file=PATH");
    if (wishes->cpu_list && plait_cpu_list_check(wishes->cpu_list))
        return plait_fail(PLAIT_ERR_ARG, "--cpu-list: %s", plait_error_text());

    if (read_bindings(wishes))
        return PLAIT_ERR_ARG;
    choose_default_parts(wishes);

    rank_as_mapped(wishes);
    return read_policy(PLAIT_PARAM_rmaps_base_ranking_policy, read_ranking, wishes);
}

int plait_wishes_read_spawned(struct plait_wishes *wishes, const char *mapping)
{
    struct plait_wishes parent = {0};
    int error = plait_wishes_read(&parent);
    wishes->oversubscribe = parent.oversubscribe;
    wishes->strict = parent.strict;
    wishes->hwthreads = parent.hwthreads;
    plait_wishes_release(&parent);
    if (error || !mapping)
        return error;
    char *text = plait_must(strdup(mapping));
    error = read_mapping(text, wishes);
    free(text);
    if (!error && wishes->mapping == PLAIT_MAP_RANKFILE && !wishes->file)
        error = plait_fail(PLAIT_ERR_ARG, "add :file=PATH");
    if (!error && wishes->cpu_list)
        error = plait_cpu_list_check(wishes->cpu_list);
    if (error)
        return plait_fail(error, "map_by is '%.100s'; %s", mapping, plait_error_text());
    wishes->hwthreads |= wishes->map_level == PLAIT_LEVEL_HWTHREAD;
    bind_if_wide(wishes);
    rank_as_mapped(wishes);
    return PLAIT_OK;
}

bool plait_wishes_name_parts(const struct plait_wishes *wishes)
{
    bool ranked = wishes->ranking >= PLAIT_RANK_FILL, spanned = wishes->mapping == PLAIT_MAP_SPAN;
    return wishes->binding != PLAIT_BIND_NONE || wishes->cpu_list || wishes->width ||
           wishes->mapping == PLAIT_MAP_RANKFILE || (wishes->pattern && wishes->pattern_level) ||
           (wishes->map_level && (ranked || spanned)) || (ranked && wishes->rank_level);
}

void plait_selection_release(struct plait_selection *selection)
{
    free(selection->shares);
    free(selection->sequence);
    *selection = (struct plait_selection){0};
}

void plait_wishes_release(struct plait_wishes *wishes)
{
    for (int i = 0; i < wishes->program_count; i++)
        plait_selection_release(&wishes->programs[i].own);
    plait_selection_release(&wishes->common);
    for (int i = 0; i < wishes->pin_count; i++)
        free(wishes->pins[i].slots);
    free(wishes->pins);
    free(wishes->programs);
    free(wishes->cpu_list);
    free(wishes->file);
}
