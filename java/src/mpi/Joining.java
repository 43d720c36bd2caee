package mpi;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/** The methods of {@link Intracomm} that reach other jobs. */
abstract class Joining extends Comm {
    Joining(int handle) {
        super(handle);
    }

    /** Opens a port for {@link #accept}. Its name holds the key that lets a caller in. */
    public static String openPort() {
        return openPort(null);
    }

    /** The same, with hints. */
    public static String openPort(Info info) {
        return name(Native.OPEN_PORT, null, info, null);
    }

    /** Closes a port. */
    public static void closePort(String name) {
        name(Native.CLOSE_PORT, null, null, Native.bytes(name, "name"));
    }

    /** Waits for another job to {@link #connect}. Collective; only the root's port matters. */
    public Intercomm accept(String port, int root) {
        return accept(port, null, root);
    }

    /** The same, with hints. */
    public Intercomm accept(String port, Info info, int root) {
        return meet(true, port, info, root);
    }

    /** Joins the job that accepts on a port. Collective; only the root's port matters. */
    public Intercomm connect(String port, int root) {
        return connect(port, null, root);
    }

    /** The same, with hints. */
    public Intercomm connect(String port, Info info, int root) {
        return meet(false, port, info, root);
    }

    /** Lets {@link #lookupName} find a port by the name of a service. */
    public static void publishName(String service, String port) {
        publishName(service, null, port);
    }

    /** The same, with hints. */
    public static void publishName(String service, Info info, String port) {
        name(Native.PUBLISH_NAME, Native.bytes(service, "service"), info, Native.bytes(port,
                "port"));
    }

    /** Undoes {@link #publishName}. */
    public static void unpublishName(String service, String port) {
        unpublishName(service, null, port);
    }

    /** The same, with hints. */
    public static void unpublishName(String service, Info info, String port) {
        name(Native.UNPUBLISH_NAME, Native.bytes(service, "service"), info, Native.bytes(port,
                "port"));
    }

    /** The port that was published for a service. */
    public static String lookupName(String service) {
        return lookupName(service, null);
    }

    /** The same, with hints. */
    public static String lookupName(String service, Info info) {
        return name(Native.LOOKUP_NAME, Native.bytes(service, "service"), info, null);
    }

    /**
     * Starts a job, which finds this one by {@link Intercomm#getParent}. Collective; what comes
     * before {@code root} matters only there. The command {@code java} finds {@code mpi.jar}.
     *
     * @param argv may be null
     * @param errcodes gets a code for each process that was asked for; may be null
     */
    public Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root,
            int[] errcodes) {
        return launch(false, new String[] {command}, new String[][] {argv}, new int[] {maxprocs},
                new Info[] {info}, root, errcodes);
    }

    /** Like {@link #spawn}, for a job of several commands. {@code info} may be null too. */
    public Intercomm spawnMultiple(String[] commands, String[][] argv, int[] maxprocs, Info[] info,
            int root, int[] errcodes) {
        return launch(true, commands, argv, maxprocs, info, root, errcodes);
    }

    private static String name(int procedure, byte[] service, Info info, byte[] port) {
        return Native.text(
                Carrier.spare(() -> Native.portName(procedure, service, Info.handle(info), port)));
    }

    private Intercomm meet(boolean accept, String port, Info info, int root) {
        // The engine refuses a null port on all ranks, so that none is left waiting.
        byte[] name = port == null || !isRoot(root) ? null : Native.bytes(port, "port");
        return new Intercomm(Carrier.spare(() ->
                Native.commConnect(accept, name, Info.handle(info), root, handle)));
    }

    private Intercomm launch(boolean multiple, String[] commands, String[][] argv, int[] maxprocs,
            Info[] info, int root, int[] errcodes) {
        int count = isRoot(root) ? Arguments.length(commands, "commands") : 0;
        Arguments.atLeast(maxprocs, "maxprocs", count, "command");
        Arguments.atLeast(argv, "argv", argv == null ? 0 : count, "command");
        Arguments.atLeast(info, "info", info == null ? 0 : count, "command");
        ByteArrayOutputStream words = new ByteArrayOutputStream();
        int[] table = new int[3 * count];
        long processes = 0;
        for (int i = 0; i < count; i++) {
            String[] arguments = argv == null || argv[i] == null ? new String[0] : argv[i];
            words.writeBytes(Native.bytes(commands[i], "command"));
            for (String argument : arguments) {
                words.writeBytes(Native.bytes(argument, "an element of argv"));
            }
            table[i] = arguments.length;
            table[count + i] = maxprocs[i];
            table[2 * count + i] = Info.handle(info == null ? null : info[i]);
            processes += Math.max(table[count + i], 0);
        }
        words.write(0);
        Arguments.atLeast(errcodes, "errcodes", errcodes == null ? 0 : processes, "process");
        // Only the root knows whether its array is long enough for the engine to fill.
        boolean fillsItself = errcodes != null && !isRoot(root);
        if (fillsItself) {
            Arrays.fill(errcodes, MPI.ERR_SPAWN);
        }
        Intercomm children = new Intercomm(Carrier.spare(() -> Native.commSpawn(multiple,
                words.toByteArray(), table, root, handle, fillsItself ? null : errcodes)));
        if (fillsItself) {
            Arrays.fill(errcodes, 0, Math.min(errcodes.length, children.getRemoteSize()),
                    MPI.SUCCESS);
        }
        return children;
    }
}
