/* A value set in one language, as each language reads it. test: engine */
#include "check.h"
#include "comm/attribute.h"
#include "construct/construct.h"
#include "dynamic/world.h"

static const intptr_t wide = INT64_C(0x5fffffffe); /* -2 in its low half */
static int key;

static intptr_t read_as(struct plait_comm *comm, enum plait_attribute_form form)
{
    intptr_t value = 0;
    int found = 0;
    CHECK_EQUAL(plait_comm_get_attr(comm, key, &value, &found, form), 0);
    CHECK(found);
    return value;
}

/* Reads from a duplicate, which must remember the form too. */
static void test_form(enum plait_attribute_form form)
{
    struct plait_comm *self = plait_comm_find(PLAIT_COMM_SELF), *comm;
    CHECK_EQUAL(plait_comm_set_attr(self, key, wide, form), 0);
    CHECK_EQUAL(plait_comm_dup(self, &comm), 0);
    CHECK_EQUAL(plait_comm_delete_attr(self, key), 0);
    CHECK_EQUAL(read_as(comm, PLAIT_ATTRIBUTE_INTEGER), -2);
    CHECK_EQUAL(read_as(comm, PLAIT_ATTRIBUTE_ADDRESS),
                form == PLAIT_ATTRIBUTE_INTEGER ? -2 : wide);
    intptr_t in_c = read_as(comm, PLAIT_ATTRIBUTE_POINTER);
    if (form == PLAIT_ATTRIBUTE_INTEGER)
        CHECK_EQUAL(*(int *)in_c, -2);
    else
        CHECK_EQUAL(form == PLAIT_ATTRIBUTE_ADDRESS ? *(intptr_t *)in_c : in_c, wide);
    CHECK_EQUAL(plait_comm_free(&comm), 0);
}

static void count_destruction(void *count)
{
    ++*(int *)count;
}

int main(void)
{
    int destroyed = 0;
    struct plait_keyval_callbacks callbacks = {
        .copy = plait_keyval_dup_fn, .state = &destroyed, .destroy = count_destruction};
    CHECK_EQUAL(plait_world_init(NULL, NULL), 0);
    CHECK_EQUAL(plait_comm_create_keyval(&callbacks, &key), 0);
    test_form(PLAIT_ATTRIBUTE_POINTER);
    test_form(PLAIT_ATTRIBUTE_ADDRESS);
    test_form(PLAIT_ATTRIBUTE_INTEGER);
    CHECK_EQUAL(destroyed, 0);
    CHECK_EQUAL(plait_comm_free_keyval(&key), 0);
    CHECK_EQUAL(destroyed, 1);
    return plait_world_finalize();
}
