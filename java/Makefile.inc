java_sources = \
	%D%/src/mpi/Arguments.java \
	%D%/src/mpi/Attributes.java \
	%D%/src/mpi/CartComm.java \
	%D%/src/mpi/CartParms.java \
	%D%/src/mpi/Comm.java \
	%D%/src/mpi/Completion.java \
	%D%/src/mpi/Count.java \
	%D%/src/mpi/Datatype.java \
	%D%/src/mpi/DistGraphNeighbors.java \
	%D%/src/mpi/DoubleComplex.java \
	%D%/src/mpi/DoubleInt.java \
	%D%/src/mpi/Element.java \
	%D%/src/mpi/Errhandler.java \
	%D%/src/mpi/Exchanging.java \
	%D%/src/mpi/FloatComplex.java \
	%D%/src/mpi/FloatInt.java \
	%D%/src/mpi/Freeable.java \
	%D%/src/mpi/GraphComm.java \
	%D%/src/mpi/GraphParms.java \
	%D%/src/mpi/Group.java \
	%D%/src/mpi/Info.java \
	%D%/src/mpi/Int2.java \
	%D%/src/mpi/Intercomm.java \
	%D%/src/mpi/Intracomm.java \
	%D%/src/mpi/Library.java \
	%D%/src/mpi/LongInt.java \
	%D%/src/mpi/MPI.java \
	%D%/src/mpi/MPIException.java \
	%D%/src/mpi/Message.java \
	%D%/src/mpi/Messaging.java \
	%D%/src/mpi/Native.java \
	%D%/src/mpi/Op.java \
	%D%/src/mpi/Pair.java \
	%D%/src/mpi/Prequest.java \
	%D%/src/mpi/Reducing.java \
	%D%/src/mpi/Reduction.java \
	%D%/src/mpi/Request.java \
	%D%/src/mpi/Rooted.java \
	%D%/src/mpi/ShiftParms.java \
	%D%/src/mpi/ShortInt.java \
	%D%/src/mpi/Stage.java \
	%D%/src/mpi/Status.java \
	%D%/src/mpi/Struct.java \
	%D%/src/mpi/UserFunction.java \
	%D%/src/mpi/Version.java \
	%D%/src/mpi/View.java \
	%D%/src/mpi/package-info.java
EXTRA_DIST += $(java_sources) %D%/constants.py

if WITH_JAVA
# The jar loads the library that lies beside it.
jardir = $(libdir)
jar_DATA = gen/java/mpi.jar

sharedlib_PROGRAMS += libplait_java.so
libplait_java_so_SOURCES = \
	%D%/jni/attribute.c \
	%D%/jni/call.c \
	%D%/jni/call.h \
	%D%/jni/coll.c \
	%D%/jni/comm.c \
	%D%/jni/datatype.c \
	%D%/jni/group.c \
	%D%/jni/info.c \
	%D%/jni/memory.c \
	%D%/jni/memory.h \
	%D%/jni/op.c \
	%D%/jni/op.h \
	%D%/jni/p2p.c \
	%D%/jni/topology.c \
	%D%/jni/view.c \
	%D%/jni/view.h \
	%D%/jni/world.c
libplait_java_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS) -Igen/java/include
libplait_java_so_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libplait_java_so_LDFLAGS = $(SHARED_LDFLAGS)
libplait_java_so_LDADD = libplait.so.0

# javac also writes the header that holds the C functions to the native methods' signatures.
gen/java/mpi.jar: $(java_sources) %D%/constants.py native/api/constants.txt
	$(AM_V_GEN)rm -rf gen/java/classes && \
	PYTHONPATH=$(srcdir)/native/api $(PYTHON) -B $(srcdir)/%D%/constants.py gen/java/src/mpi && \
	$(JAVAC) -J-XX:TieredStopAtLevel=1 --release 17 -g -Xlint:all $(WERROR) -d gen/java/classes \
		-h gen/java/include $(java_sources:%=$(srcdir)/%) gen/java/src/mpi/*.java && \
	$(JAR) --create --file $@ -C gen/java/classes mpi

$(libplait_java_so_OBJECTS): gen/java/mpi.jar

CLEAN_HOOKS += clean-java
.PHONY: clean-java
clean-java:
	rm -rf gen/java
endif
