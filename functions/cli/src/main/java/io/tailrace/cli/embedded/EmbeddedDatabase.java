package io.tailrace.cli.embedded;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tailrace.aws.PrivateFolder;
import io.tailrace.config.Settings;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One command's use of the PostgreSQL server in {@code .tailrace/}. Commands that run at once share
 * it: the first starts it, and it stops when the last lets go of a named pipe, even by being
 * killed.
 */
public final class EmbeddedDatabase implements AutoCloseable {
  // Bytes of the lock file. One command at a time holds the door, to come or go; all that are
  // inside share the presence.
  private static final int DOOR = 0;
  private static final int PRESENCE = 1;

  private final Path folder;
  private final PostgresServer server;
  private final FileChannel locks;
  private final RandomAccessFile lifeline;
  private final FileLock presence;
  private final String url;

  public static EmbeddedDatabase open(Path stateFolder, Settings settings) {
    try {
      Path folder = PrivateFolder.create(stateFolder.resolve("postgres"));
      Files.writeString(stateFolder.resolve(".gitignore"), "*\n");
      return new EmbeddedDatabase(folder, settings);
    } catch (AccessDeniedException e) {
      throw new EmbeddedDatabaseFailed(
          ("The embedded database has no permission to use %s. Run the command from a folder of"
                  + " your own, or name a database with --to.")
              .formatted(e.getFile()));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot open the embedded database in " + stateFolder, e);
    }
  }

  private EmbeddedDatabase(Path folder, Settings settings) throws IOException {
    this.folder = folder;
    server = new PostgresServer(folder);
    locks = FileChannel.open(folder.resolve("lock"), CREATE, READ, WRITE);
    try (FileLock unused = locks.lock(DOOR, 1, false)) {
      lifeline = holdLifeline();
      presence = locks.lock(PRESENCE, 1, true);
      if (!server.isRunning()) {
        server.start(new PostgresPrograms(cache(settings)));
      }
      url = server.url();
    } catch (IOException | RuntimeException e) {
      locks.close();
      throw e;
    }
  }

  /** The JDBC URL, with the login. */
  public String url() {
    return url;
  }

  /** The last command waits for the server to stop, so that the folder is then safe to delete. */
  @Override
  public void close() {
    try (locks;
        FileLock unused = locks.lock(DOOR, 1, false)) {
      presence.release();
      lifeline.close();
      if (isAlone()) {
        server.awaitStop();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close the embedded database", e);
    }
  }

  private RandomAccessFile holdLifeline() throws IOException {
    Path pipe = folder.resolve("lifeline");
    if (!Files.exists(pipe) || Files.isRegularFile(pipe)) {
      // Some ways of copying a folder leave a plain file in a pipe's place.
      Files.deleteIfExists(pipe);
      PostgresPrograms.execute(folder, List.of("mkfifo", "lifeline"));
    }
    RandomAccessFile held = new RandomAccessFile(pipe.toFile(), "rw");
    if (!isAlone()) {
      return held;
    }
    // A server whose last command was killed is on its way out.
    held.close();
    server.awaitStop();
    return new RandomAccessFile(pipe.toFile(), "rw");
  }

  private boolean isAlone() throws IOException {
    try (FileLock exclusive = locks.tryLock(PRESENCE, 1, false)) {
      return exclusive != null;
    }
  }

  /** Where the server's programs are unpacked: the user's cache, if there is one to write to. */
  private Path cache(Settings settings) {
    return Stream.of(
            settings.optional("XDG_CACHE_HOME").map(Path::of),
            settings.optional("HOME").map(home -> Path.of(home, ".cache")))
        .flatMap(Optional::stream)
        .filter(cache -> cache.toFile().mkdir() || Files.isWritable(cache))
        .findFirst()
        .map(cache -> cache.resolve("tailrace"))
        .orElse(folder);
  }
}
