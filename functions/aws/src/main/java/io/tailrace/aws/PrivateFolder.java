package io.tailrace.aws;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A folder that other users of the machine cannot enter. */
public final class PrivateFolder {
  private PrivateFolder() {}

  /** Creates the folder and any missing parent, and leaves an existing one as it is. */
  public static Path create(Path folder) throws IOException {
    return Files.isDirectory(folder)
        ? folder
        : Files.createDirectories(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }
}
