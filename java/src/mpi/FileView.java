package mpi;

/** The arguments of {@link File#setView}. */
public final class FileView {
    private final long disp;
    private final Datatype etype, filetype;
    private final String datarep;

    /** Holds the four. */
    public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
        this.disp = disp;
        this.etype = etype;
        this.filetype = filetype;
        this.datarep = datarep;
    }

    /** Where the view starts, in bytes. */
    public long getDisp() {
        return disp;
    }

    /** What offsets count. */
    public Datatype getEType() {
        return etype;
    }

    /** The pattern that is repeated through the file. */
    public Datatype getFileType() {
        return filetype;
    }

    /** How numbers are stored. */
    public String getDataRep() {
        return datarep;
    }
}
