/* Serialised layouts: an intact one reaches the same bytes, and a mutated one that is accepted
 * stays within the bounds that it reports. test: engine */
#include "check.h"
#include "layout/serial.h"
#include "layout/typemap.h"
#include "layout/view.h"

enum { ROUNDS = 400, MUTATIONS = 40, MOST_BYTES = 1 << 16 };

static struct plait_typemap draw_map(int depth)
{
    if (depth == 0)
        return plait_typemap_of(plait_datatype_find(PLAIT_BYTE), 1 + check_below(9));
    struct plait_typemap map = draw_map(depth - 1);
    int64_t choice = check_below(3);
    if (choice == 0) {
        plait_typemap_repeat(&map, 2 + check_below(3), check_below(200) - 100);
        return map;
    }
    struct plait_typemap_list list = {0};
    for (int64_t left = 2 + check_below(3); left > 0; left--) {
        plait_typemap_append(&list, &map, check_below(200) - 100);
        if (choice == 1) {
            plait_shape_release(&map.shape);
            map = draw_map((int)check_below(depth));
        }
    }
    plait_shape_release(&map.shape);
    return plait_typemap_join(&list);
}

/* Packs one item from a block of just its size, so that a sanitizer sees a read beyond it. */
static unsigned char *pack(struct plait_datatype *type)
{
    unsigned char *memory = malloc((size_t)type->true_extent), *out = malloc((size_t)type->size);
    CHECK(memory && out);
    for (int64_t i = 0; i < type->true_extent; i++)
        memory[i] = (unsigned char)(1 + i % 251);
    struct plait_view view = {(char *)((uintptr_t)memory - (uintptr_t)type->true_lb), 1, type,
                              NULL};
    plait_view_pack(&view, 0, out, type->size);
    CHECK(!memchr(out, 0, (size_t)type->size));
    free(memory);
    return out;
}

static void check_copy(struct plait_datatype *type, const void *bytes, int64_t size)
{
    struct plait_datatype *copy;
    CHECK_EQUAL(plait_serial_read(bytes, size, &copy), PLAIT_OK);
    CHECK(copy->size == type->size && copy->extent == type->extent);
    CHECK(copy->true_lb == type->true_lb && copy->true_extent == type->true_extent);
    unsigned char *want = pack(type), *got = pack(copy);
    CHECK(memcmp(got, want, (size_t)type->size) == 0);
    free(want);
    free(got);
    plait_object_release(&copy->object);
}

static bool survives_mutation(const void *bytes, int64_t size)
{
    static const int64_t telling[] = {0, 1, -1, 2, 3, 1000, INT64_MAX, INT64_MIN, INT64_MAX / 2};
    size -= check_below(8) ? 0 : check_below(size - 8);
    int64_t *words = malloc((size_t)size);
    CHECK(words);
    memcpy(words, bytes, (size_t)size);
    words[check_below(size / 8)] = telling[check_below(plait_countof(telling))];
    struct plait_datatype *type;
    bool accepted = plait_serial_read(words, size, &type) == PLAIT_OK;
    free(words);
    if (!accepted)
        return false;
    CHECK(type->size > 0 && type->true_extent > 0);
    if (type->size < MOST_BYTES && type->true_extent < MOST_BYTES)
        free(pack(type));
    plait_object_release(&type->object);
    return true;
}

/* Each level is a repetition of one, which the reader must not follow for ever. */
static void refuses_depth(void)
{
    enum { LEVELS = 100000 };
    static int64_t words[1 + 4 * LEVELS];
    for (int i = 0; i < LEVELS; i++)
        memcpy(&words[1 + 4 * i], (int64_t[]){0, PLAIT_NODE_STRIDED, 1, 8}, 4 * sizeof *words);
    struct plait_datatype *type;
    CHECK_EQUAL(plait_serial_read(words, sizeof words, &type), PLAIT_ERR_TYPE);
}

int main(void)
{
    int accepted = 0;
    check_seed(5);
    for (int round = 0; round < ROUNDS; round++) {
        struct plait_datatype type = {.alignment = 1};
        struct plait_typemap map = draw_map(round % 5);
        CHECK_EQUAL(plait_typemap_install(&map, &type), PLAIT_OK);
        void *bytes;
        int64_t size;
        CHECK_EQUAL(plait_serial_write(&type, &bytes, &size), PLAIT_OK);
        check_copy(&type, bytes, size);
        for (int i = 0; i < MUTATIONS; i++)
            accepted += survives_mutation(bytes, size);
        free(bytes);
        plait_shape_release(&type.shape);
    }
    CHECK(accepted > ROUNDS && accepted < ROUNDS * MUTATIONS - ROUNDS);
    refuses_depth();
    return 0;
}
