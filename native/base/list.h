/* A circular list whose links lie inside its members. */
#ifndef PLAIT_BASE_LIST_H
#define PLAIT_BASE_LIST_H

#include <stdbool.h>

#include "base/compiler.h"

struct plait_list {
    struct plait_list *next, *previous;
};

#define PLAIT_LIST_EMPTY(list)                                                                     \
    {                                                                                              \
        &(list), &(list)                                                                           \
    }

/* The body may remove `link`, but no other member. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `link` is declared */
#define plait_list_each(link, list)                                                                \
    for (struct plait_list *link = (list)->next, *link##_after = link->next; link != (list);       \
         link = link##_after, link##_after = link->next)
/* NOLINTEND(bugprone-macro-parentheses) */

PLAIT_INLINE void plait_list_init(struct plait_list *list)
{
    list->next = list->previous = list;
}

PLAIT_INLINE bool plait_list_is_empty(const struct plait_list *list)
{
    return list->next == list;
}

PLAIT_INLINE void plait_list_append(struct plait_list *list, struct plait_list *link)
{
    struct plait_list *last = list->previous;
    link->next = list;
    link->previous = last;
    last->next = link;
    list->previous = link;
}

PLAIT_INLINE void plait_list_remove(struct plait_list *link)
{
    struct plait_list *next = link->next, *previous = link->previous;
    previous->next = next;
    next->previous = previous;
}

#endif
