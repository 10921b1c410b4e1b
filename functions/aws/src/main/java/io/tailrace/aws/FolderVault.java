package io.tailrace.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.engine.Vault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Stream;

/** A vault with one file for each record, which only its owner can read. */
public final class FolderVault implements Vault {
  private final Path folder;

  public FolderVault(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  @Override
  public String put(String id, byte[] content) {
    try {
      // The record must be on disk, whole, before the batch that refers to it is committed.
      Path draft = Files.createTempFile(PrivateFolder.create(folder), ".", null);
      Files.write(draft, content, StandardOpenOption.SYNC);
      return Files.move(draft, file(id), StandardCopyOption.ATOMIC_MOVE).toString();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to the vault " + folder, e);
    }
  }

  @Override
  public Optional<byte[]> get(String id) {
    try {
      return Optional.of(Files.readAllBytes(file(id)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the vault " + folder, e);
    }
  }

  @Override
  @SuppressWarnings("StreamResourceLeak") // The caller closes it.
  public Stream<String> ids() {
    try {
      return Files.list(folder)
          .filter(Files::isRegularFile)
          .map(file -> URLDecoder.decode(file.getFileName().toString(), UTF_8));
    } catch (NoSuchFileException e) {
      return Stream.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the vault " + folder, e);
    }
  }

  @Override
  public void remove(String id) {
    try {
      Files.deleteIfExists(file(id));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to the vault " + folder, e);
    }
  }

  private Path file(String id) {
    return folder.resolve(URLEncoder.encode(id, UTF_8));
  }
}
