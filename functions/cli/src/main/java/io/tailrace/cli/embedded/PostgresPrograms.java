package io.tailrace.cli.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.aws.PrivateFolder;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.file.PathUtils;
import org.tukaani.xz.XZInputStream;

/** PostgreSQL's own programs, unpacked once from the class path, and a user to run them as. */
final class PostgresPrograms {
  /** Changes with the binaries in the POM, and with the supervise script. */
  private static final String FOLDER_NAME = "postgresql-17.5-1";

  private static final String NOBODY = "65534";

  /**
   * PostgreSQL refuses to run as root. The first way keeps the right to pass through root's folders
   * and works in a default container; the second works where root may not change its user.
   */
  private static final List<List<String>> WAYS_OUT_OF_ROOT =
      List.of(
          List.of(
              "setpriv",
              "--reuid=" + NOBODY,
              "--regid=" + NOBODY,
              "--clear-groups",
              "--securebits=+no_setuid_fixup",
              "--inh-caps=+dac_override",
              "--ambient-caps=+dac_override"),
          List.of("unshare", "--user"));

  private final Path bin;
  private final List<String> asServerUser;

  PostgresPrograms(Path cache) throws IOException {
    Path home = cache.resolve(FOLDER_NAME).toAbsolutePath();
    if (!Files.isDirectory(home)) {
      unpack(home);
    }
    bin = home.resolve("bin");
    asServerUser = System.getProperty("user.name").equals("root") ? wayOutOfRoot() : List.of();
  }

  Path program(String name) {
    return bin.resolve(name);
  }

  /** Runs one of the programs to its end, in this folder. */
  void run(Path folder, String name, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(asServerUser);
    command.add(program(name).toString());
    command.addAll(List.of(arguments));
    execute(folder, command);
  }

  static void execute(Path folder, List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    // These are meant for the user's other databases.
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(output.strip());
    }
  }

  private List<String> wayOutOfRoot() {
    List<String> refusals = new ArrayList<>();
    for (List<String> way : WAYS_OUT_OF_ROOT) {
      List<String> trial = new ArrayList<>(way);
      trial.addAll(List.of("test", "-x", program("postgres").toString()));
      try {
        execute(bin, trial);
        return way;
      } catch (IOException e) {
        refusals.add(String.valueOf(e.getMessage()));
      }
    }
    throw new EmbeddedDatabaseFailed(
        "The embedded database cannot run as root here (%s). Run as another user, or use --to."
            .formatted(String.join("; ", refusals)));
  }

  private static void unpack(Path home) throws IOException {
    Path cache = PrivateFolder.create(Objects.requireNonNull(home.getParent()));
    Path draft = Files.createTempDirectory(cache, "unpacking");
    try (TarArchiveInputStream archive =
            new TarArchiveInputStream(
                new XZInputStream(new BufferedInputStream(resource("/" + archiveName()))));
        InputStream supervise = resource("supervise")) {
      for (TarArchiveEntry entry; (entry = archive.getNextEntry()) != null; ) {
        extract(archive, entry, draft);
      }
      Files.copy(supervise, draft.resolve("bin/supervise"));
      draft.resolve("bin/supervise").toFile().setExecutable(true);
      Files.move(draft, home, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      PathUtils.deleteDirectory(draft);
      // A command in another folder may have unpacked it meanwhile.
      if (!Files.isDirectory(home)) {
        throw e;
      }
    }
  }

  private static void extract(InputStream content, TarArchiveEntry entry, Path root)
      throws IOException {
    Path target = entry.resolveIn(root);
    Files.createDirectories(entry.isDirectory() ? target : target.resolve("..").normalize());
    if (entry.isSymbolicLink()) {
      Files.createSymbolicLink(target, Path.of(entry.getLinkName()));
    } else if (!entry.isDirectory()) {
      Files.copy(content, target);
      target.toFile().setExecutable(true);
    }
  }

  private static String archiveName() {
    return "postgres-%s-%s.txz"
        .formatted(
            System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux",
            System.getProperty("os.arch").equals("aarch64") ? "arm_64" : "x86_64");
  }

  private static InputStream resource(String name) {
    InputStream content = PostgresPrograms.class.getResourceAsStream(name);
    if (content == null) {
      throw new EmbeddedDatabaseFailed(
          "This build has no embedded database for this kind of machine. Build Tailrace here, or"
              + " name a database with --to.");
    }
    return content;
  }
}
