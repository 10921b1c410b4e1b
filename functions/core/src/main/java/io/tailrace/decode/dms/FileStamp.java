package io.tailrace.decode.dms;

/**
 * Tells the contents of files apart, as a name does not: a reload reuses its names.
 *
 * @param modified when it was stored, in epoch milliseconds
 * @param sample a digest of its size and first bytes, which is the same wherever it is stored
 * @param version the store's mark of the whole content, or empty when the sample covers all
 */
public record FileStamp(String location, long modified, String sample, String version) {
  /** Stands for a file that is not there. Its sample is empty. */
  public static FileStamp ofMissing(String location) {
    return new FileStamp(location, 0, "", "");
  }

  boolean hasContentOf(FileStamp other) {
    return sample.equals(other.sample)
        && (version.equals(other.version) || !location.equals(other.location));
  }

  /** Whether this was at the same place before the other. */
  boolean wasReplacedBy(FileStamp other) {
    return location.equals(other.location) && modified < other.modified;
  }

  /** A name that changes with the content and not with the folder. */
  public String contentName() {
    return location.substring(location.lastIndexOf('/') + 1) + " " + sample + version;
  }
}
