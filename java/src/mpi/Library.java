package mpi;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;

/**
 * Finds the native library: beside the jar, on {@code java.library.path}, or where it was installed
 * with this jar's original.
 */
final class Library {
    private static final String NAME = "plait_java", END_OF_DEFAULT_PATH = ":/lib:/usr/lib";

    private Library() {}

    // JDK 24 and later warn of every such call in the source; mpirun grants the access.
    @SuppressWarnings("restricted")
    static void load() {
        Path beside = besideJar();
        if (beside != null && Files.exists(beside)) {
            System.load(beside.toString());
            return;
        }
        try {
            System.loadLibrary(NAME);
        } catch (UnsatisfiedLinkError cause) {
            Path installed = installed();
            if (installed != null && Files.exists(installed)) {
                System.load(installed.toString());
                return;
            }
            throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(System.mapLibraryName(NAME)
                    + " is not beside mpi.jar and cannot be loaded from java.library.path; use the"
                    + " jar in Plait's lib folder, or pass -Djava.library.path=THAT_FOLDER")
                    .initCause(cause);
        }
    }

    /** Null if the user has named a path, and so would not expect a library from elsewhere. */
    private static Path installed() {
        if (!System.getProperty("java.library.path", "").endsWith(END_OF_DEFAULT_PATH)) {
            return null;
        }
        try (InputStream folder = Library.class.getResourceAsStream("libdir.txt")) {
            return folder == null ? null : Path.of(Native.text(folder.readAllBytes()),
                    System.mapLibraryName(NAME));
        } catch (IOException unreadable) {
            return null;
        }
    }

    /** Null if the classes did not come from a file. */
    private static Path besideJar() {
        CodeSource source = Library.class.getProtectionDomain().getCodeSource();
        if (source == null || source.getLocation() == null
                || !source.getLocation().getProtocol().equals("file")) {
            return null;
        }
        try {
            return Path.of(source.getLocation().toURI()).toRealPath()
                    .resolveSibling(System.mapLibraryName(NAME));
        } catch (IOException | URISyntaxException unusable) {
            return null;
        }
    }
}
