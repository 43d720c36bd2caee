package mpi;

/** A value and an index, as C lays them out. */
abstract class Pair extends Struct {
    private final int indexField;

    Pair(Datatype pair, Datatype value) {
        addData(value);
        indexField = setOffset(Math.max(value.byteExtent(), Integer.BYTES)).addInt();
        adopt(pair);
    }

    abstract class Indexed extends Struct.Data {
        /** Where the value came from, usually a rank. */
        public int getIndex() {
            return getInt(indexField);
        }

        /** Sets the index that goes with the value. */
        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
