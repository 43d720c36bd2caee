package mpi;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.Buffer;

/**
 * {@code java.lang.foreign.MemorySegment}, reached through method handles so that one jar serves
 * every JDK from 17 on. The compiler turns them into plain calls.
 */
final class Segments {
    private static final boolean EXIST = Runtime.version().feature() >= 22;
    private static final Class<?> SEGMENT = find("MemorySegment");

    private Segments() {}

    /** Looked up at first use, since that takes milliseconds. */
    private static final class Methods {
        static final MethodHandle ADDRESS = getter("address", long.class);
        static final MethodHandle BYTE_SIZE = getter("byteSize", long.class);
        static final MethodHandle IS_NATIVE = getter("isNative", boolean.class);
        static final MethodHandle IS_READ_ONLY = getter("isReadOnly", boolean.class);
        static final MethodHandle SCOPE = getter("scope", Object.class);
        static final MethodHandle OF_BUFFER = handle("ofBuffer", Buffer.class)
                .asType(MethodType.methodType(Object.class, Buffer.class));
        static final Class<?> CONFINED = scopeClass("ofConfined"), SHARED = scopeClass("ofShared");

        private static MethodHandle getter(String name, Class<?> result) {
            return handle(name).asType(MethodType.methodType(result, Object.class));
        }

        private static MethodHandle handle(String name, Class<?>... parameters) {
            try {
                return MethodHandles.publicLookup().unreflect(SEGMENT.getMethod(name, parameters));
            } catch (ReflectiveOperationException absent) {
                throw new IllegalStateException(absent);
            }
        }

        private static Class<?> scopeClass(String factory) {
            Class<?> arenas = find("Arena");
            try {
                Object arena = arenas.getMethod(factory).invoke(null);
                return arenas.getMethod("scope").invoke(arena).getClass();
            } catch (ReflectiveOperationException absent) {
                throw new IllegalStateException(absent);
            }
        }
    }

    static boolean isSegment(Object buf) {
        return EXIST && SEGMENT.isInstance(buf);
    }

    /** Of a segment over an array, this is the offset in it. */
    static long address(Object segment) {
        return number(Methods.ADDRESS, segment);
    }

    static long byteSize(Object segment) {
        return number(Methods.BYTE_SIZE, segment);
    }

    static boolean isNative(Object segment) {
        return flag(Methods.IS_NATIVE, segment);
    }

    static boolean isReadOnly(Object segment) {
        return flag(Methods.IS_READ_ONLY, segment);
    }

    /** Null if only the collector can release the segment's memory. */
    static Object closableScope(Object segment) {
        try {
            Object scope = (Object) Methods.SCOPE.invokeExact(segment);
            Class<?> kind = scope.getClass();
            return kind == Methods.CONFINED || kind == Methods.SHARED ? scope : null;
        } catch (Throwable failure) {
            throw Carrier.unchecked(failure);
        }
    }

    /** The same, for a buffer that may have come from a segment. */
    static Object closableScopeOf(Buffer buffer) {
        try {
            return EXIST ? closableScope((Object) Methods.OF_BUFFER.invokeExact(buffer)) : null;
        } catch (Throwable failure) {
            throw Carrier.unchecked(failure);
        }
    }

    static boolean isConfined(Object scope) {
        return scope.getClass() == Methods.CONFINED;
    }

    private static long number(MethodHandle getter, Object segment) {
        try {
            return (long) getter.invokeExact(segment);
        } catch (Throwable failure) {
            throw Carrier.unchecked(failure);
        }
    }

    private static boolean flag(MethodHandle getter, Object segment) {
        try {
            return (boolean) getter.invokeExact(segment);
        } catch (Throwable failure) {
            throw Carrier.unchecked(failure);
        }
    }

    private static Class<?> find(String name) {
        return EXIST ? Class.forName(Object.class.getModule(), "java.lang.foreign." + name) : null;
    }
}
