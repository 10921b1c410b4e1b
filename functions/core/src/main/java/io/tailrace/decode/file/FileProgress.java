package io.tailrace.decode.file;

import io.tailrace.model.DecodeContext;
import java.util.function.BooleanSupplier;

/** How many records of a file are done, kept in a checkpoint so that another run can go on. */
interface FileProgress {
  /** Reads from the start to the end. */
  FileProgress NONE =
      new FileProgress() {
        @Override
        public long resumeAt() {
          return 0;
        }

        @Override
        public boolean mayGoOnAfter(long records) {
          return true;
        }
      };

  long resumeAt();

  /** Called after each record has gone to the sink. */
  boolean mayGoOnAfter(long records);

  /**
   * Leaves no checkpoint behind a finished file: the same file delivered again is read again, as
   * its table may have been dropped.
   */
  final class Saved implements FileProgress {
    private static final int RECORDS_BETWEEN_NOTES = 100;

    private final DecodeContext sink;
    private final BooleanSupplier timeIsUp;
    private final BooleanSupplier holdsRecords;
    private final String name;
    private final String version;
    private final long resumeAt;
    private long noted;
    private boolean hasCheckpoint;
    private boolean stopped;

    /** No checkpoint may pass a record that the decoder holds back, or a crash would lose it. */
    Saved(
        DataFile file, DecodeContext sink, BooleanSupplier timeIsUp, BooleanSupplier holdsRecords) {
      this.holdsRecords = holdsRecords;
      this.sink = sink;
      this.timeIsUp = timeIsUp;
      name = "file " + file.location();
      version = file.version() + " ";
      String saved = sink.checkpoints().read(name).orElse("");
      hasCheckpoint = !saved.isEmpty();
      resumeAt = saved.startsWith(version) ? Long.parseLong(saved.substring(version.length())) : 0;
      noted = resumeAt;
    }

    @Override
    public long resumeAt() {
      return resumeAt;
    }

    @Override
    public boolean mayGoOnAfter(long records) {
      if (records >= noted + RECORDS_BETWEEN_NOTES) {
        noted = records;
        if (!holdsRecords.getAsBoolean()) {
          note();
        }
        stopped = timeIsUp.getAsBoolean();
      }
      return !stopped;
    }

    private void note() {
      hasCheckpoint = true;
      sink.checkpoints().writeProgress(name, version + noted);
    }

    /** Ends the run, and says whether it reached the end of the file. */
    boolean finish() {
      if (stopped) {
        note();
      } else if (hasCheckpoint) {
        sink.checkpoints().write(name, null);
      }
      return !stopped;
    }
  }
}
