// Seeded calls of the whole API with random arguments. None may crash or write past its buffer.
// test: ranks=0 timeout=90
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import mpi.CartComm;
import mpi.Datatype;
import mpi.Freeable;
import mpi.GraphComm;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Op;
import mpi.Prequest;
import mpi.Status;
import mpi.UserFunction;

final class RandomCallsTest {
    private static final int CALLS = 100_000, MOST_MADE = 60;
    /** These could wait for ever in a job of one, or end it. */
    private static final String LEFT_OUT = "[rs]?[sS]end|sendRecv.*|recv|m?[pP]robe|wait.*|abort"
            + "|neighbor.*|createIntercomm|setErrhandler";
    private static final int[] ODD_NUMBERS = {-1, -2, -3, -4, 3, 4, 8, 17, 300, MPI.UNDEFINED,
        MPI.TAG_UB, 1 << 20, Integer.MAX_VALUE, Integer.MIN_VALUE};

    private static final Random RANDOM = new Random(Long.getLong("seed", 1));
    private static final List<Object> KEPT = new ArrayList<>(), MADE = new ArrayList<>();
    private static final List<Holder> HOLDERS = new ArrayList<>();

    public static void main(String[] args) throws IllegalAccessException {
        Check.exitOnFailure();
        MPI.Init(args);
        for (Holder.Kind kind : Holder.Kind.values()) {
            for (int length : Check.ints(0, 2, 400)) {
                HOLDERS.add(new Holder(kind, Check.ramp(1, length)));
            }
        }
        KEPT.addAll(List.of(MPI.COMM_SELF, MPI.INT, MPI.INT, MPI.INT, MPI.BYTE, MPI.INT2,
                MPI.DOUBLE_INT, MPI.DATATYPE_NULL, MPI.SUM, MPI.MAXLOC, MPI.INFO_NULL,
                MPI.GROUP_EMPTY, MPI.REQUEST_NULL, new Message(), "key", "", "k".repeat(2000),
                new mpi.Count(Long.MAX_VALUE), new Op(new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        System.arraycopy(in, 0, inOut, 0, Array.getLength(in));
                    }
                }, false)));
        List<Method> methods = Stream.of(CartComm.class, GraphComm.class, Datatype.class,
                Group.class, Info.class, Prequest.class, Message.class, Status.class)
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(m -> m.getDeclaringClass() != Object.class && m.trySetAccessible()
                        && !m.getName().matches(LEFT_OUT))
                .distinct().sorted(Comparator.comparing(Method::toString)).toList();

        int accepted = 0;
        for (int i = 0; i < CALLS; i++) {
            if (i % 100 == 0) {
                keep(new Info());
                keep(MPI.COMM_SELF.createCart(Check.ints(1), new boolean[] {true}, false));
                keep(MPI.COMM_SELF.createGraph(Check.ints(2), Check.ints(0, 0), false));
            }
            accepted += call(any(methods)) ? 1 : 0;
        }
        Check.that(accepted > CALLS / 10 && accepted < CALLS * 9 / 10, accepted + " accepted");
        HOLDERS.forEach(Holder::checkEnd); // A backward datatype may reach before a slice.
        // Sends that nobody receives are left over, so MPI cannot be finalized.
    }

    private static boolean call(Method method) throws IllegalAccessException {
        Object target = pick(method.getDeclaringClass());
        if (target == null && !Modifier.isStatic(method.getModifiers())) {
            return false;
        }
        try {
            keep(method.invoke(target, Arrays.stream(method.getParameterTypes())
                    .map(RandomCallsTest::make).toArray()));
            return true;
        } catch (InvocationTargetException thrown) {
            if (!(thrown.getCause() instanceof MPIException refusal)
                    || refusal.getMessage().length() < 10) {
                throw new AssertionError(method.toString(), thrown.getCause());
            }
            return false;
        }
    }

    private static void keep(Object result) {
        if (result instanceof Datatype type && RANDOM.nextInt(4) > 0) {
            type.commit();
        }
        if (result instanceof Freeable || result instanceof Status) {
            MADE.add(result);
        }
        if (MADE.size() > MOST_MADE) {
            MADE.remove(RANDOM.nextInt(MADE.size()));
        }
    }

    private static <T> T any(List<T> choices) {
        return choices.isEmpty() ? null : choices.get(RANDOM.nextInt(choices.size()));
    }

    private static Object pick(Class<?> type) {
        return any(Stream.concat(KEPT.stream(), MADE.stream()).filter(type::isInstance).toList());
    }

    private static Object make(Class<?> type) {
        if (type == int.class) {
            int choice = RANDOM.nextInt(10);
            return choice < 8 ? choice / 4 + choice / 7
                    : ODD_NUMBERS[RANDOM.nextInt(ODD_NUMBERS.length)];
        }
        if (type == boolean.class) {
            return RANDOM.nextBoolean();
        }
        if (RANDOM.nextInt(20) == 0) {
            return null;
        }
        if (type == byte[].class) {
            return new byte[RANDOM.nextInt(40)];
        }
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), RANDOM.nextInt(4));
            for (int i = 0; i < Array.getLength(array); i++) {
                Array.set(array, i, make(type.getComponentType()));
            }
            return array;
        }
        return type == Object.class && RANDOM.nextInt(20) > 0 ? any(HOLDERS).buf : pick(type);
    }
}
