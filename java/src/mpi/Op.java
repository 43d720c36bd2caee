package mpi;

import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/** How a reduction combines two items: a constant such as {@link MPI#SUM}, or a function. */
public final class Op implements Freeable {
    /** A {@link UserFunction} as a lambda. */
    @FunctionalInterface
    public interface Combiner {
        /**
         * Computes {@code inOutVec[i] = inVec[i] op inOutVec[i]} for {@code count} items, in arrays
         * of the datatype's element type. Structs and pairs come as {@code byte[]}.
         */
        void call(Object inVec, Object inOutVec, int count, Datatype datatype);
    }

    /** Null for a function: each reduction makes an engine operation of its own. */
    final int handle;

    private final boolean commute;
    /** The only element that the function takes, or null. */
    private final Element element;
    private volatile UserFunction function;

    Op(int handle) {
        this.handle = handle;
        commute = handle != Handles.REPLACE && handle != Handles.NO_OP;
        element = null;
    }

    /**
     * An operation of the program's, which must be associative.
     *
     * @param commute whether operands may be swapped; if not, they are combined in rank order
     */
    public Op(UserFunction function, boolean commute) {
        this(Arguments.present(function, "function"), commute, null);
    }

    /** Like {@link #Op(UserFunction, boolean)}, from a lambda. */
    public Op(Combiner function, boolean commute) {
        this(function instanceof UserFunction whole ? whole : adapt(function, null), commute, null);
    }

    private Op(UserFunction function, boolean commute, Element element) {
        handle = Handles.OP_NULL;
        this.function = function;
        this.commute = commute;
        this.element = element;
    }

    /** An operation on single {@code int}s, such as {@code Op.ofInts(Math::addExact, true)}. */
    public static Op ofInts(IntBinaryOperator operator, boolean commute) {
        Arguments.present(operator, "operator");
        return elementwise(Element.INT, commute, (in, inOut, i) ->
                ((int[]) inOut)[i] = operator.applyAsInt(((int[]) in)[i], ((int[]) inOut)[i]));
    }

    /** An operation on single {@code long}s. */
    public static Op ofLongs(LongBinaryOperator operator, boolean commute) {
        Arguments.present(operator, "operator");
        return elementwise(Element.LONG, commute, (in, inOut, i) ->
                ((long[]) inOut)[i] = operator.applyAsLong(((long[]) in)[i], ((long[]) inOut)[i]));
    }

    /** An operation on single {@code double}s, such as {@code Op.ofDoubles(Math::hypot, true)}. */
    public static Op ofDoubles(DoubleBinaryOperator operator, boolean commute) {
        Arguments.present(operator, "operator");
        return elementwise(Element.DOUBLE, commute, (in, inOut, i) -> ((double[]) inOut)[i] =
                operator.applyAsDouble(((double[]) in)[i], ((double[]) inOut)[i]));
    }

    /** Whether operands may be swapped. */
    public boolean isCommutative() {
        return commute;
    }

    @Override
    public void free() {
        if (function == null) {
            throw MPIException.of(MPI.ERR_OP, isNull() ? "op was already freed"
                    : "op is predefined; free only what you created");
        }
        function = null;
    }

    /** Whether the operation has been freed. */
    @Override
    public boolean isNull() {
        return handle == Handles.OP_NULL && function == null;
    }

    UserFunction function() {
        return function;
    }

    /** What one reduction calls back, or null if the engine does the work. */
    Reduction bind(Datatype type) {
        UserFunction bound = function;
        if (bound == null) {
            boolean locates = handle == Handles.MINLOC || handle == Handles.MAXLOC;
            return locates && Pairs.lacksEngineType(type)
                    ? new Reduction(adapt(Pairs.locator(handle == Handles.MAXLOC), type.element),
                            true, type)
                    : null;
        }
        if (element != null && type != null && type != Datatype.of(element)) {
            throw MPIException.of(MPI.ERR_OP, "op combines single %ss, so the datatype must be "
                    + "MPI.%s", element, element.name());
        }
        return new Reduction(bound, commute, type);
    }

    private interface Step {
        void combine(Object in, Object inOut, int index);
    }

    private static Op elementwise(Element element, boolean commute, Step step) {
        return new Op(adapt((in, inOut, count, type) -> {
            for (int i = 0; i < count; i++) {
                step.combine(in, inOut, i);
            }
        }, element), commute, element);
    }

    /** The combiner gets arrays of {@code unit}, or if that is null, of the datatype's. */
    private static UserFunction adapt(Combiner combiner, Element unit) {
        Arguments.present(combiner, "function");
        return new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
                combiner.call(in, inOut, count, type);
            }

            @Override
            Element unitOf(Datatype type) {
                return unit == null ? type.unit : unit;
            }
        };
    }
}
