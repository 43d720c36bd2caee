/* A window's hints and name. */
#include "comm/argument.h"
#include "rma/agent.h"

static const struct {
    const char *key, *yes, *no;
} choices[PLAIT_RMA_HINT_COUNT] = {
    [PLAIT_RMA_NO_LOCKS] = {"no_locks", "true", "false"},
    [PLAIT_RMA_SAME_SIZE] = {"same_size", "true", "false"},
    [PLAIT_RMA_SAME_DISP_UNIT] = {"same_disp_unit", "true", "false"},
    [PLAIT_RMA_NONCONTIG] = {"alloc_shared_noncontig", "true", "false"},
    [PLAIT_RMA_SAME_OP] = {"accumulate_ops", "same_op", "same_op_no_op"},
};

static bool is_ordering(const char *text)
{
    if (strcmp(text, "none") == 0)
        return true;
    for (;; text += sizeof "rar") {
        if (strspn(text, "rw") != 1 || text[1] != 'a' || strspn(text + 2, "rw") != 1)
            return false;
        if (text[3] != ',')
            return text[3] == '\0';
    }
}

void plait_win_read_hints(struct plait_win *win, struct plait_info *info)
{
    for (int i = 0; i < PLAIT_RMA_HINT_COUNT; i++) {
        const char *value = plait_info_lookup(info, choices[i].key);
        if (value && (!strcmp(value, choices[i].yes) || !strcmp(value, choices[i].no)))
            win->hints[i] = !strcmp(value, choices[i].yes);
    }
    const char *ordering = plait_info_lookup(info, "accumulate_ordering");
    if (ordering && strlen(ordering) < sizeof win->ordering && is_ordering(ordering))
        plait_argument_copy_string(win->ordering, sizeof win->ordering, ordering);
}

int plait_win_set_info(struct plait_win *win, struct plait_info *info)
{
    bool has_gaps = win->hints[PLAIT_RMA_NONCONTIG];
    plait_win_read_hints(win, info);
    win->hints[PLAIT_RMA_NONCONTIG] = has_gaps;
    return plait_rma_agent_engage(win);
}

int plait_win_get_info(struct plait_win *win, struct plait_info **info_used)
{
    const char *pairs[PLAIT_RMA_HINT_COUNT + 3][2] = {
        [PLAIT_RMA_HINT_COUNT] = {"accumulate_ordering", win->ordering},
        {"mpi_accumulate_granularity", "0"},
        {"mpi_memory_alloc_kinds", PLAIT_MEMORY_ALLOC_KINDS}};
    for (int i = 0; i < PLAIT_RMA_HINT_COUNT; i++) {
        pairs[i][0] = choices[i].key;
        pairs[i][1] = win->hints[i] ? choices[i].yes : choices[i].no;
    }
    return plait_info_from_pairs(pairs, plait_countof(pairs), info_used);
}

int plait_win_set_name(struct plait_win *win, const char *win_name)
{
    int error = plait_argument_check_string(win_name, "win_name");
    return error ? error : plait_comm_set_name(win->comm, win_name);
}

/* The window's communicator keeps the name, so that messages about it give the window's. */
int plait_win_get_name(struct plait_win *win, char *win_name, int *resultlen)
{
    *resultlen = plait_argument_copy_string(win_name, PLAIT_MAX_OBJECT_NAME,
                                            win ? win->comm->name : "MPI_WIN_NULL");
    return PLAIT_OK;
}
