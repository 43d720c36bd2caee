package mpi;

import java.util.Arrays;

/**
 * One call that takes an array of requests. Everything crosses to the native library in one array
 * of ints: the handles, then the indices of those that completed, then their statuses.
 */
final class Completion {
    private final int size;
    private final int[] frame;
    /** How many requests completed, or {@code MPI.UNDEFINED} if none was active. */
    private final int completed;
    private MPIException firstFailure;

    Completion(int procedure, Request[] given, boolean withStatuses) {
        Request[] requests = Arguments.present(given, "requests").clone();
        size = requests.length;
        // A call for any one request has an index and a status even if there are no requests.
        frame = new int[Math.addExact(size,
                Math.multiplyExact(Math.max(size, 1), withStatuses ? 1 + Status.FIELDS : 1))];
        int claimed = 0;
        try {
            for (; claimed < size; claimed++) {
                Request request = requests[claimed];
                frame[claimed] = request == null ? Handles.REQUEST_NULL : request.claim();
                if (frame[claimed] == Handles.REQUEST_NULL) {
                    requests[claimed] = null;
                }
            }
            completed = Native.complete(procedure, size, withStatuses, frame);
        } catch (RuntimeException | Error failure) {
            settle(requests, claimed);
            for (int i = 0; i < claimed; i++) {
                if (frame[i] == Handles.REQUEST_NULL) {
                    conclude(requests[i]);
                }
            }
            throw failure;
        }
        settle(requests, claimed);
        boolean indexed = procedure == Native.WAITANY || procedure == Native.TESTANY
                || procedure == Native.WAITSOME || procedure == Native.TESTSOME;
        if (indexed) {
            for (int i = 0; i < completed && frame[size + i] >= 0; i++) {
                conclude(requests[frame[size + i]]);
            }
        } else if (procedure >= Native.REQUEST_GET_STATUS && completed != 0) {
            for (Request request : requests) {
                conclude(request);
            }
        }
        if (firstFailure != null) {
            throw firstFailure;
        }
    }

    /** Like the constructor, but a virtual thread waits without its carrier. */
    static Completion of(int procedure, Request[] requests, boolean withStatuses) {
        if (procedure < Native.WAIT || procedure >= Native.TEST || !Carrier.isBorrowed()) {
            return new Completion(procedure, requests, withStatuses);
        }
        for (int next = 0;;) {
            Completion test =
                    new Completion(procedure - Native.WAIT + Native.TEST, requests, withStatuses);
            if (test.isDone()) {
                return test;
            }
            if (procedure != Native.WAITALL) {
                Watcher.whenAny(requests).join();
                continue;
            }
            for (; next < requests.length; next++) {
                while (requests[next] != null && !Native.isOver(requests[next].handle())) {
                    Watcher.whenAny(requests[next]).join();
                }
            }
        }
    }

    private void settle(Request[] requests, int claimed) {
        for (int i = 0; i < claimed; i++) {
            if (requests[i] != null) {
                requests[i].settle(frame[i]);
            }
        }
    }

    /** One request's failure must not keep the data of the others from arriving. */
    private void conclude(Request request) {
        try {
            if (request != null) {
                request.conclude();
            }
        } catch (MPIException failure) {
            firstFailure = firstFailure == null ? failure : firstFailure;
        }
    }

    /** False if a test found nothing new, although requests were active. */
    boolean isDone() {
        return completed != 0;
    }

    int index() {
        return completed > 0 ? frame[size] : MPI.UNDEFINED;
    }

    int[] indices() {
        return completed < 0 ? null : Arrays.copyOfRange(frame, size, size + completed);
    }

    /** The status from a call for one request, or for any one. */
    Status status() {
        return isDone() ? status(0, index()) : null;
    }

    Status[] allStatuses() {
        if (!isDone()) {
            return null;
        }
        Status[] statuses = new Status[size];
        Arrays.setAll(statuses, i -> status(i, i));
        return statuses;
    }

    Status[] someStatuses() {
        if (completed < 0) {
            return null;
        }
        Status[] statuses = new Status[completed];
        Arrays.setAll(statuses, i -> status(i, frame[size + i]));
        return statuses;
    }

    private Status status(int place, int index) {
        return new Status(frame, size + Math.max(size, 1) + place * Status.FIELDS, index);
    }
}
