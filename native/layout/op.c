#include "layout/op.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "layout/arithmetic.h"

enum {
    INTEGERS = PLAIT_FAMILY_C_INTEGER | PLAIT_FAMILY_INTEGER,
    ORDERED = INTEGERS | PLAIT_FAMILY_REAL,
    NUMBERS = ORDERED | PLAIT_FAMILY_COMPLEX,
    TRUTHS = PLAIT_FAMILY_C_INTEGER | PLAIT_FAMILY_LOGICAL,
    BITS = INTEGERS | PLAIT_FAMILY_BYTE,
    PAIRS = PLAIT_FAMILY_PAIR,
    NOTHING = 0,
};

enum {
    CHUNK_BYTES = 7680,       /* a multiple of every packed operand's size, and of a cache line */
    STAGED_BYTES = 64 * 1024, /* of items that are copied out for a program's operation */
};

#define RULE(name, families)                                                                       \
    {                                                                                              \
        "MPI_" #name, PLAIT_##name, families                                                       \
    }

static const struct rule {
    char name[12];
    int handle, families;
} rules[] = {
    RULE(SUM, NUMBERS),     RULE(PROD, NUMBERS),  RULE(MIN, ORDERED),  RULE(MAX, ORDERED),
    RULE(LAND, TRUTHS),     RULE(LOR, TRUTHS),    RULE(LXOR, TRUTHS),  RULE(BAND, BITS),
    RULE(BOR, BITS),        RULE(BXOR, BITS),     RULE(MINLOC, PAIRS), RULE(MAXLOC, PAIRS),
    RULE(REPLACE, NOTHING), RULE(NO_OP, NOTHING),
};

static struct plait_op predefined[plait_countof(rules)];

static plait_op_kernel *_Atomic kernels[plait_countof(rules)][PLAIT_DATATYPE_HANDLES];
static plait_op_kernel *_Atomic no_kernels[PLAIT_DATATYPE_HANDLES];

static size_t index_of(const struct plait_op *op)
{
    return (size_t)(op - predefined);
}

__attribute__((constructor)) static void predefine_ops(void)
{
    for (size_t i = 0; i < plait_countof(rules); i++) {
        plait_object_predefine(&predefined[i].object, PLAIT_KIND_OP, rules[i].handle);
        predefined[i].commutative = rules[i].families != NOTHING;
        predefined[i].kernels = kernels[i];
    }
}

static void destroy_op(struct plait_object *object)
{
    struct plait_op *op = plait_container_of(object, struct plait_op, object);
    if (op->callback.destroy)
        op->callback.destroy(op->callback.state);
    free(op);
}

int plait_op_create(const struct plait_op_callback *callback, int commute, struct plait_op **out)
{
    if (!callback || !callback->call)
        return plait_fail(PLAIT_ERR_ARG, "user_fn is NULL; it must be a function");
    struct plait_op *op = malloc(sizeof *op);
    if (!op)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for an operation");
    *op = (struct plait_op){
        .commutative = commute != 0, .callback = *callback, .kernels = no_kernels};
    int error = plait_object_register(&op->object, PLAIT_KIND_OP, destroy_op);
    if (error) {
        free(op);
        return error;
    }
    plait_object_give(&op->object);
    *out = op;
    return PLAIT_OK;
}

int plait_op_free(struct plait_op **op)
{
    int error = plait_object_free_handle(&(*op)->object, "op");
    if (!error)
        *op = NULL;
    return error;
}

int plait_op_commutative(struct plait_op *op, int *commute)
{
    *commute = op->commutative;
    return PLAIT_OK;
}

static PLAIT_NOINLINE plait_op_kernel *choose_kernel(size_t i, const struct plait_datatype *operand)
{
    plait_op_kernel *kernel = NULL;
    if (rules[i].families & operand->family) {
        kernel = plait_arithmetic_find_vector(rules[i].handle, operand);
        if (!kernel)
            kernel = plait_arithmetic_find_scalar(rules[i].handle, operand);
    }
    size_t slot = (size_t)(operand->object.index - PLAIT_DATATYPE_NULL);
    if (slot < PLAIT_DATATYPE_HANDLES)
        kernels[i][slot] = kernel;
    return kernel;
}

plait_op_kernel *plait_op_find_any_kernel(const struct plait_op *op,
                                          const struct plait_datatype *type)
{
    if (op->callback.call || !type->operand)
        return NULL;
    plait_op_kernel *kernel = plait_op_known_kernel(op, type->operand);
    return plait_likely(kernel) ? kernel : choose_kernel(index_of(op), type->operand);
}

static const char *describe_families(int families)
{
    switch (families) {
    case NUMBERS:
        return "integer, floating-point and complex datatypes";
    case ORDERED:
        return "integer and floating-point datatypes";
    case TRUTHS:
        return "C integer and logical datatypes";
    case BITS:
        return "integer datatypes and MPI_BYTE";
    default:
        return "pairs such as MPI_DOUBLE_INT";
    }
}

const char *plait_op_name(const struct plait_op *op)
{
    return rules[index_of(op)].name;
}

int plait_op_check_fully(const struct plait_op *op, const struct plait_datatype *type)
{
    if (op->callback.call || plait_op_find_any_kernel(op, type))
        return PLAIT_OK;
    const struct rule *rule = &rules[index_of(op)];
    if (rule->families == NOTHING)
        return plait_fail(PLAIT_ERR_OP, "op is %s, which is only for one-sided accumulation",
                          rule->name);
    if (type->size == 0)
        return PLAIT_OK;
    if (!type->operand)
        return plait_fail(PLAIT_ERR_OP,
                          "op is %s, but the datatype mixes predefined datatypes; reduce it with "
                          "an operation from MPI_Op_create",
                          rule->name);
    if (rule->families & type->operand->family)
        return plait_fail(PLAIT_ERR_OP,
                          "op is %s, but the compiler that built this library has no arithmetic "
                          "for %s",
                          rule->name, plait_datatype_label(type->operand));
    return plait_fail(PLAIT_ERR_OP, "op is %s, which is not defined on %s; it takes %s", rule->name,
                      plait_datatype_label(type->operand), describe_families(rule->families));
}

PLAIT_INLINE void apply(plait_op_kernel *kernel, const void *fragment, bool fragment_is_left,
                        const void *operand, void *out, int64_t bytes)
{
    kernel(fragment_is_left ? fragment : operand, fragment_is_left ? operand : fragment, out,
           bytes);
}

static PLAIT_NOINLINE void combine_in_chunks(plait_op_kernel *kernel, const char *fragment,
                                             bool fragment_is_left,
                                             const struct plait_view *operand,
                                             const struct plait_view *out, int64_t offset,
                                             int64_t bytes)
{
    _Alignas(PLAIT_CACHE_LINE) char chunk[CHUNK_BYTES];
    const char *source = plait_view_run(operand);
    char *target = plait_view_run(out);
    for (int64_t done = 0; done < bytes; done += CHUNK_BYTES) {
        int64_t step = bytes - done < CHUNK_BYTES ? bytes - done : CHUNK_BYTES;
        int64_t at = offset + done;
        if (!source)
            plait_view_pack(operand, at, chunk, step);
        apply(kernel, fragment + done, fragment_is_left, source ? source + at : chunk,
              target ? target + at : chunk, step);
        if (!target)
            plait_view_unpack(out, at, chunk, step);
    }
}

void plait_op_combine(plait_op_kernel *kernel, const void *fragment, bool fragment_is_left,
                      const struct plait_view *operand, const struct plait_view *out,
                      int64_t offset, int64_t bytes)
{
    char *source = plait_view_run(operand), *target = plait_view_run(out);
    if (!(source || plait_view_is_cheap_to_pin(operand)) ||
        !(target || plait_view_is_cheap_to_pin(out))) {
        combine_in_chunks(kernel, fragment, fragment_is_left, operand, out, offset, bytes);
        return;
    }
    char *from = plait_view_pin_run(operand, source), *to = plait_view_pin_run(out, target);
    apply(kernel, fragment, fragment_is_left, from + offset, to + offset, bytes);
    plait_view_unpin_run(out, target, to, true);
    plait_view_unpin_run(operand, source, from, false);
}

static PLAIT_NOINLINE void reduce_in_chunks(plait_op_kernel *kernel, const struct plait_view *in,
                                            const struct plait_view *inout)
{
    _Alignas(PLAIT_CACHE_LINE) char chunk[CHUNK_BYTES];
    int64_t bytes = plait_view_bytes(in);
    for (int64_t done = 0; done < bytes; done += CHUNK_BYTES) {
        int64_t step = bytes - done < CHUNK_BYTES ? bytes - done : CHUNK_BYTES;
        plait_view_pack(in, done, chunk, step);
        plait_op_combine(kernel, chunk, true, inout, inout, done, step);
    }
}

/* Room for `count` items laid out by their datatype, where a view has no addresses to offer. */
struct stage {
    void *block;
    char *base;
};

static int create_stage(const struct plait_view *view, int64_t count, struct stage *stage)
{
    *stage = (struct stage){0};
    if (plait_view_is_addressable(view))
        return PLAIT_OK;
    const struct plait_datatype *type = view->type;
    int64_t last = (count - 1) * type->extent;
    int64_t low = type->true_lb + (last < 0 ? last : 0);
    int64_t misalignment = (int64_t)((uint64_t)low % _Alignof(max_align_t));
    /* An operation may assign whole structs, and so touch the padding after the last. */
    int64_t bytes = misalignment + type->true_extent + llabs(last) + type->alignment;
    stage->block = calloc(1, (size_t)bytes);
    if (!stage->block)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for %" PRId64 " bytes of operands", bytes);
    stage->base = (char *)((uintptr_t)stage->block + (uintptr_t)misalignment - (uintptr_t)low);
    return PLAIT_OK;
}

static struct plait_view stage_items(const struct stage *stage, const struct plait_view *items)
{
    if (!stage->block)
        return (struct plait_view){(char *)plait_view_origin(items), items->count, items->type,
                                   NULL};
    struct plait_view staged = {stage->base, items->count, items->type, NULL};
    plait_view_copy(items, &staged, plait_view_bytes(items));
    return staged;
}

static int reduce_by_callback(const struct plait_op_callback *callback, const struct plait_view *in,
                              const struct plait_view *inout)
{
    int64_t batch = INT_MAX;
    if (!plait_view_is_addressable(in) || !plait_view_is_addressable(inout))
        batch = in->count > 1 && in->type->extent ? STAGED_BYTES / llabs(in->type->extent) + 1 : 1;
    if (batch > in->count)
        batch = in->count;
    struct stage left_stage, right_stage = {0};
    int error = create_stage(in, batch, &left_stage);
    if (!error)
        error = create_stage(inout, batch, &right_stage);
    for (int64_t done = 0; done < in->count && !error; done += batch) {
        int64_t count = in->count - done < batch ? in->count - done : batch;
        struct plait_view in_items = plait_view_part(in, done, count);
        struct plait_view inout_items = plait_view_part(inout, done, count);
        struct plait_view left = stage_items(&left_stage, &in_items);
        struct plait_view right = stage_items(&right_stage, &inout_items);
        callback->call(callback->state, left.base, right.base, count, in->type);
        if (right_stage.block)
            plait_view_copy(&right, &inout_items, plait_view_bytes(&right));
    }
    free(left_stage.block);
    free(right_stage.block);
    return error;
}

int plait_op_reduce(const struct plait_op *op, const struct plait_view *in,
                    const struct plait_view *inout)
{
    int64_t bytes = plait_view_bytes(in);
    if (bytes == 0)
        return PLAIT_OK;
    if (op->callback.call)
        return reduce_by_callback(&op->callback, in, inout);
    plait_op_kernel *kernel = plait_op_find_any_kernel(op, in->type);
    if (!kernel)
        return plait_op_check(op, in->type);
    const char *run = plait_view_run(in);
    if (run)
        plait_op_combine(kernel, run, true, inout, inout, 0, bytes);
    else
        reduce_in_chunks(kernel, in, inout);
    return PLAIT_OK;
}

int plait_op_reduce_local(const struct plait_view *in, const struct plait_view *inout,
                          struct plait_op *op)
{
    static const struct plait_view_names in_names = {"inbuf", "count", "datatype"};
    static const struct plait_view_names inout_names = {"inoutbuf", "count", "datatype"};
    int error = plait_view_check(in, &in_names);
    if (!error)
        error = plait_view_check(inout, &inout_names);
    if (!error)
        error = plait_op_check(op, in->type);
    if (error)
        return error;
    if (in->base == inout->base && in->memory == inout->memory && plait_view_bytes(in) > 0)
        return plait_fail(PLAIT_ERR_BUFFER, "inbuf and inoutbuf are the same buffer; give two");
    return plait_op_reduce(op, in, inout);
}
