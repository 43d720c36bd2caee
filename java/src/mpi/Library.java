package mpi;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;

/** Finds the native library: beside the jar, or failing that on {@code java.library.path}. */
final class Library {
    private static final String NAME = "plait_java";

    private Library() {}

    static void load() {
        Path beside = besideJar();
        if (beside != null && Files.exists(beside)) {
            System.load(beside.toString());
            return;
        }
        try {
            System.loadLibrary(NAME);
        } catch (UnsatisfiedLinkError cause) {
            throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(System.mapLibraryName(NAME)
                    + " is not beside mpi.jar and cannot be loaded from java.library.path; use the"
                    + " jar in Plait's lib folder, or pass -Djava.library.path=THAT_FOLDER")
                    .initCause(cause);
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
